// The character of the C tests: chains that hang in a ring from swaying hips, and a moving ball.
//
// Node 0 is "Hips", node 1 is the prop "Ball", and joint b of chain c is "C<c>_<b>".

#ifndef RIG_H
#define RIG_H

#include <math.h>

#include "check.h"

#define MATRIX_BYTES (16 * sizeof(double))
#define BONE_LENGTH 0.25

#define PLAIN_SETUP "{\"chains\": [{\"root\": \"C*_0\"}]}"
/// For three chains or more: both solvers, a link, a collider and both forces.
#define BUSY_SETUP \
    "{\"chains\": [{\"root\": [\"C0_0\", \"C1_0\"], \"link\": \"row\", \"inertia\": 0.3}," \
    "              {\"root\": \"C2_0\", \"solver\": \"physics\", \"radius\": 0.02}]," \
    " \"colliders\": [{\"shape\": \"sphere\", \"node\": \"Ball\", \"radius\": 0.3}]," \
    " \"winds\": [{\"direction\": [0, 0, 1], \"min\": 0, \"max\": 0.1}]," \
    " \"explosions\": [{\"node\": \"Ball\", \"min\": 0, \"max\": 0.1, \"start\": 0.1}]}"

typedef struct Rig {
    spc_world world;
    int chains, joints, frames;
    /// Matrices in one pose, and in all.
    size_t nodes, count;
    double *poses, *solved;
} Rig;

static inline void *allocate(size_t bytes) {
    void *memory = calloc(1, bytes);
    CHECK(memory != NULL);
    return memory;
}

static inline spc_scene scene_of(int frames) {
    spc_scene scene;
    scene.size = sizeof scene;
    OK(spc_scene_init(&scene));
    scene.last_frame = frames - 1;
    return scene;
}

/// A world with nodes, and no setup yet.
static inline Rig bare_rig(int chains, int joints, int frames) {
    Rig rig = {0, chains, joints, frames, 0, 0, NULL, NULL};
    const spc_scene scene = scene_of(frames);
    OK(spc_world_create(&scene, &rig.world));
    OK(spc_world_add_node(rig.world, "Hips", SPC_NONE, SPC_NODE_JOINT, NULL));
    OK(spc_world_add_node(rig.world, "Ball", SPC_NONE, SPC_NODE_PROP, NULL));
    for (int chain = 0; chain < chains; ++chain) {
        int32_t parent = 0;
        for (int joint = 0; joint < joints; ++joint) {
            char name[32];
            snprintf(name, sizeof name, "C%d_%d", chain, joint);
            OK(spc_world_add_node(rig.world, name, parent, SPC_NODE_JOINT, &parent));
        }
    }
    return rig;
}

static inline void animate(const Rig *rig, int node, int frame, double *matrix) {
    memset(matrix, 0, MATRIX_BYTES);
    matrix[0] = matrix[5] = matrix[10] = matrix[15] = 1;
    if (node == 1) {
        matrix[12] = 0.4 * sin(0.3 * frame);
        matrix[13] = -0.7;
        return;
    }
    matrix[12] = 0.3 * sin(0.2 * frame);
    if (node > 1) {
        const double angle = 6.283 * ((node - 2) / rig->joints) / rig->chains;
        matrix[12] += 0.4 * cos(angle);
        matrix[13] = -BONE_LENGTH * ((node - 2) % rig->joints);
        matrix[14] = 0.4 * sin(angle);
    }
}

/// Fills `poses` for the world's present setup.
static inline void sample(Rig *rig) {
    OK(spc_world_get_pose_nodes(rig->world, NULL, 0, &rig->nodes));
    spc_pose_node *nodes = (spc_pose_node *)allocate(rig->nodes * sizeof *nodes);
    nodes->size = sizeof *nodes;
    OK(spc_world_get_pose_nodes(rig->world, nodes, rig->nodes, NULL));
    rig->count = rig->nodes * (size_t)rig->frames;
    rig->poses = (double *)allocate(rig->count * MATRIX_BYTES);
    rig->solved = (double *)allocate(rig->count * MATRIX_BYTES);
    for (size_t index = 0; index < rig->count; ++index) {
        animate(rig, nodes[index % rig->nodes].node, (int)(index / rig->nodes),
                rig->poses + 16 * index);
    }
    free(nodes);
}

static inline Rig make_rig(int chains, int joints, int frames, const char *setup) {
    Rig rig = bare_rig(chains, joints, frames);
    OK(spc_world_load_setup(rig.world, setup, strlen(setup)));
    sample(&rig);
    return rig;
}

static inline Rig busy_rig(int frames) { return make_rig(3, 5, frames, BUSY_SETUP); }

/// Enough work for a bake to start threads.
static inline Rig crowd_rig(void) {
    return make_rig(64, 16, 100, "{\"chains\": [{\"root\": \"C*_0\", \"solver\": \"physics\"}]}");
}

static inline void free_poses(Rig *rig) {
    free(rig->poses);
    free(rig->solved);
}

static inline void free_rig(Rig *rig) {
    OK(spc_world_destroy(rig->world));
    free_poses(rig);
}

static inline double *pose_at(const Rig *rig, double *poses, int frame) {
    return poses + 16 * rig->nodes * (size_t)frame;
}

static inline spc_status bake_with(const Rig *rig, spc_progress_fn progress, void *user) {
    return spc_world_bake(rig->world, rig->poses, rig->count, 0, rig->solved, rig->count, 0,
                          progress, user);
}

static inline spc_status bake(const Rig *rig) { return bake_with(rig, NULL, NULL); }

/// Starts on frame 0, or steps to a later one, and writes that frame of `solved`.
static inline spc_status advance(const Rig *rig, int frame) {
    const double *pose = pose_at(rig, rig->poses, frame);
    double *solved = pose_at(rig, rig->solved, frame);
    return frame == 0 ? spc_world_start(rig->world, 0, pose, rig->nodes, 0, solved, rig->nodes, 0)
                      : spc_world_step(rig->world, pose, rig->nodes, 0, solved, rig->nodes, 0);
}

static inline void play(const Rig *rig, int first, int last) {
    for (int frame = first; frame <= last; ++frame) OK(advance(rig, frame));
}

static inline int same_bits(const Rig *a, const Rig *b) {
    return a->count == b->count && memcmp(a->solved, b->solved, a->count * MATRIX_BYTES) == 0;
}

static inline int is_zeroed(const void *memory, size_t bytes) {
    for (size_t index = 0; index < bytes; ++index) {
        if (((const unsigned char *)memory)[index] != 0) return 0;
    }
    return 1;
}

#endif
