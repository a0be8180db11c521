// A program of release 1.1, which every later library must run. Never edit this folder: a release
// that adds to the API gets a new one.
//
// It makes every call that 1.1 adds, and uses every struct and field. Usage: program SETUP

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "springchain.h"

#define CHECK(truth) ((truth) ? (void)0 : (printf("line %d: %s\n", __LINE__, #truth), exit(1)))
#define OK(call) CHECK((call) == SPC_OK)
#define NEAR(a, b) CHECK(fabs((a) - (b)) < 1e-4)
#define TEXT(json) json, strlen(json)

enum { HIPS, TAIL0, TAIL1, NODES, FRAMES = 40, COUNT = NODES * FRAMES, ROTATE_Z = 5, ROOM = 64 };

static double poses[FRAMES][NODES][16], solved[FRAMES][NODES][16], keys[COUNT * SPC_CURVES];
static char setup[1 << 10], text[1 << 16];

// The hips jump by 1 along X after the first frame. Tail1 hangs 1 below Tail0, which is on them.
static void animate(void) {
    for (int frame = 0; frame < FRAMES; ++frame) {
        for (int node = 0; node < NODES; ++node) {
            double *matrix = poses[frame][node];
            matrix[0] = matrix[5] = matrix[10] = matrix[15] = 1;
            matrix[12] = frame > 0;
            matrix[13] = node == TAIL1 ? -1 : 0;
        }
    }
}

static spc_scene scene(void) {
    spc_scene own = {.size = sizeof own};
    OK(spc_scene_init(&own));
    own.last_frame = FRAMES - 1;
    return own;
}

static spc_world create(void) {
    const char *names[] = {"Hips", "Tail0", "Tail1"};
    const spc_scene own = scene();
    spc_world world;
    OK(spc_world_create(&own, &world));
    for (int node = 0; node < NODES; ++node) {
        OK(spc_world_add_node(world, names[node], node - 1, SPC_NODE_JOINT, NULL));
        OK(spc_world_set_rest(world, node, poses[0][node]));
    }
    return world;
}

static spc_world request(const char *json) {
    const spc_world world = create();
    OK(spc_world_request(world, TEXT(json)));
    return world;
}

static spc_channel_node channel(int node, uint32_t flags) {
    spc_channel_node own = {.size = sizeof own, .parent = node - 1, .aim = SPC_NONE};
    if (node != HIPS) own.flags = SPC_CHANNEL_ROTATES | flags;
    if (node == TAIL0) own.aim = TAIL1;
    return own;
}

// Returns Tail0's turn about Z on each keyed frame.
static const double *bake_keys(spc_world world, uint32_t flags) {
    const spc_channel_node nodes[] = {channel(0, flags), channel(1, flags), channel(2, flags)};
    spc_range range = {.size = sizeof range};
    OK(spc_world_get_range(world, &range));
    const size_t count = (size_t)range.frames * NODES, keyed = (size_t)range.keyed;
    OK(spc_world_bake_keys(world, nodes, NODES, NULL, 0, poses[(int)range.first_frame][0], count, 0,
                           solved[0][0], count, 0, keys, keyed * NODES * SPC_CURVES, NULL, NULL));
    return keys + (TAIL0 * SPC_CURVES + ROTATE_Z) * keyed;
}

static void find_names(void) {
    const spc_world world = create();
    int32_t found[NODES];
    size_t count;
    OK(spc_world_find_nodes(world, "", "Tail*", SPC_MATCH_ALL, found, NODES, &count));
    CHECK(count == 2 && found[1] == TAIL1);
    OK(spc_world_find_nodes(world, "", "Tail*", SPC_MATCH_ROOTS, found, NODES, &count));
    CHECK(count == 1 && found[0] == TAIL0);
    OK(spc_world_get_node_path(world, "", TAIL1, text, sizeof text, NULL));
    CHECK(strcmp(text, "Tail1") == 0);
    OK(spc_world_destroy(world));
}

static void give_facts(void) {
    const char *json = "{\"range\": [\"10f\", \"20f\"], \"lead_in\": \"4f\", \"chains\": [{\"root\": \"Tail0\","
                       " \"tip\": \"own\", \"collision\": \"none\"}], \"colliders\": [{\"node\": \"Hips\"}]}";
    const char *ball = "{\"shape\": \"sphere\", \"radius\": 0.125}";
    const double tip[] = {0, -3, 0}, blend[] = {0};
    const spc_world world = request(json);
    spc_named_node named[NODES] = {{.size = sizeof *named}};
    OK(spc_world_get_named_nodes(world, named, NODES, NULL));
    CHECK(named[1].node == TAIL1 && named[1].scope == SPC_CHAIN && named[1].chain == 0);
    CHECK(named[2].scope == SPC_COLLIDER && named[2].entry == 0 && named[2].chain == SPC_NONE);
    OK(spc_setup_fill_from_object(TEXT(json), SPC_COLLIDER, 0, ball, text, sizeof text, NULL));
    CHECK(strstr(text, "0.125"));

    OK(spc_world_set_object(world, HIPS, ball));
    OK(spc_world_set_tip(world, TAIL1, tip));
    OK(spc_world_set_curve(world, TAIL0, "chain_blend", 0, blend, 1));
    OK(spc_world_add_baked(world, 0, 9));
    spc_range range = {.size = sizeof range};
    OK(spc_world_get_range(world, &range));
    CHECK(range.first_frame == 6 && range.lead_in == 4 && range.keyed == 11 && range.frames == 17);
    CHECK(range.joined_before == 2 && range.joined_after == 2);
    OK(spc_world_set_neighbours(world, poses[8][0], 4 * NODES, 0));

    spc_chain_report chain = {.size = sizeof chain};
    NEAR(bake_keys(world, 0)[5], 0);
    OK(spc_world_get_chain_reports(world, &chain, 1, NULL));
    CHECK(chain.keys == 11 && chain.is_spline == 0 && chain.skin_depth == -1);
    NEAR(chain.length, 4);
    OK(spc_world_destroy(world));
}

static void keep_few_keys(void) {
    OK(spc_setup_for_clip(TEXT(setup), (const char *[]){"Idle"}, 1, text, sizeof text, NULL));
    const spc_world world = request(text);
    for (int is_spline = 0; is_spline < 2; ++is_spline) {
        const uint32_t takes = is_spline ? SPC_CHANNEL_TAKES_SPLINES : SPC_CHANNEL_TAKES_LINEAR;
        const double *turns = bake_keys(world, takes | SPC_CHANNEL_SLERPS);
        // At spring 0.5 the bone aims halfway between its old tip and its new one.
        CHECK(fabs(turns[1] + atan(0.5)) < 0.03);

        spc_key kept[FRAMES] = {{.size = sizeof *kept}};
        spc_chain_report chain = {.size = sizeof chain};
        size_t count;
        OK(spc_world_get_sparse_keys(world, TAIL0, kept, FRAMES, &count));
        OK(spc_world_get_chain_reports(world, &chain, 1, NULL));
        CHECK(count < FRAMES / 2 && chain.keys == (int32_t)count && chain.is_spline == is_spline);
        CHECK(kept[0].frame == 0 && kept[count - 1].frame == FRAMES - 1);
        int is_sloped = 0;
        for (size_t key = 0; key < count; ++key) {
            CHECK(kept[key].is_spline == is_spline);
            NEAR(kept[key].values[ROTATE_Z], turns[(int)kept[key].frame]);
            is_sloped |= kept[key].slopes[ROTATE_Z] != 0;
        }
        CHECK(is_sloped || !is_spline);
    }
    OK(spc_world_destroy(world));
}

static void join_clips(void) {
    const char *clips = "[{\"names\": [\"Run\"]}, {\"names\": [\"Idle\"], \"wanted\": false}]";
    OK(spc_setup_order_clips(TEXT(setup), clips, text, sizeof text, NULL));
    CHECK(strstr(text, "\"steps\"") && strstr(text, "\"unjudged\"") && strstr(text, "\"wanted\""));

    const spc_world idle = request("{\"chains\": [{\"root\": \"Tail0\", \"spring\": 0.99}]}");
    const double last_turn = bake_keys(idle, 0)[FRAMES - 1];
    double rotations[NODES][4];
    int32_t suggested = -1;
    spc_ends ends;
    CHECK(last_turn < -0.1);
    OK(spc_world_get_rotations(idle, solved[FRAMES - 1][0], NODES, 0, *rotations, 4 * NODES, NULL));
    CHECK(rotations[HIPS][3] == 0);
    NEAR(2 * atan(rotations[TAIL0][2] / rotations[TAIL0][3]), last_turn);
    OK(spc_world_get_suggested_loop(idle, poses[0][0], COUNT, 0, &suggested));
    CHECK(suggested == SPC_LOOP_OFF || suggested == SPC_LOOP_CLOSED || suggested == SPC_LOOP_OPEN);
    OK(spc_ends_create(idle, &ends));
    OK(spc_world_destroy(idle));

    OK(spc_setup_for_clip(TEXT(setup), (const char *[]){"Run"}, 1, text, sizeof text, NULL));
    const spc_world run = request(text);
    OK(spc_world_set_from(run, ends));
    OK(spc_world_set_to(run, ends));
    OK(spc_ends_destroy(ends));
    const double *turns = bake_keys(run, 0);
    NEAR(turns[0], last_turn);
    NEAR(turns[FRAMES - 1], 0);
    OK(spc_world_destroy(run));
}

static void lock_and_outline(void) {
    const spc_world world = request("{\"chains\": [{\"root\": \"Tail0\"}]}");
    const spc_channel_node node = channel(TAIL0, 0);
    const int32_t moves = SPC_LOCK_TRANSLATE_X | SPC_LOCK_TRANSLATE_Y | SPC_LOCK_TRANSLATE_Z;
    const double extents[] = {20, 40, 60};
    int32_t index;
    OK(spc_world_add_box(world, "Hips", extents, &index));
    OK(spc_world_set_json(world, SPC_COLLIDER, index, "inside", "true"));
    OK(spc_world_set_locks(world, TAIL0, moves | SPC_LOCK_ROTATE_Y | SPC_LOCK_ROTATE_Z, &node, NULL, 0));
    NEAR(bake_keys(world, 0)[1], 0);

    spc_outline_part parts[ROOM] = {{.size = sizeof *parts}};
    size_t count, kinds[SPC_OUTLINE_FIXED_SKIN + 1] = {0};
    OK(spc_world_get_solved_outline(world, 1, poses[1][0], NODES, 0, solved[1][0], NODES, 0, parts,
                                    ROOM, &count));
    for (const spc_outline_part *part = parts; part < parts + count; ++part) {
        if (part->kind <= SPC_OUTLINE_FIXED_SKIN) ++kinds[part->kind];
        if (part->kind != SPC_OUTLINE_BOX) continue;
        CHECK(part->inside == 1 && part->half_axes[0] == 10 && part->half_axes[8] == 30);
    }
    CHECK(kinds[SPC_OUTLINE_BOX] == 1 && kinds[SPC_OUTLINE_HINGE] == 1 && kinds[SPC_OUTLINE_SKIN] == 0);
    OK(spc_world_destroy(world));
}

// A tube of radius 0.25 round Tail0's bone.
static void add_tube(spc_world world) {
    enum { AROUND = 12, VERTICES = 5 * AROUND, TRIANGLES = 2 * (VERTICES - AROUND) };
    double vertices[VERTICES][3], weights[VERTICES];
    uint32_t triangles[TRIANGLES][3], joints[VERTICES] = {0}, owners[VERTICES];
    for (uint32_t own = 0; own < VERTICES; ++own) {
        const uint32_t row = own / AROUND, beside = row * AROUND + (own + 1) % AROUND;
        const double angle = 8 * atan(1) * own / AROUND;
        memcpy(vertices[own], (double[]){cos(angle) / 4, row / -4.0, sin(angle) / 4}, sizeof *vertices);
        weights[own] = 1;
        owners[own] = own;
        if (own + AROUND >= VERTICES) continue;
        const uint32_t pair[] = {own, beside, own + AROUND, beside, beside + AROUND, own + AROUND};
        memcpy(triangles + 2 * own, pair, sizeof pair);
    }
    const spc_skin skin = {
        .size = sizeof skin, .name = "Tube",
        .vertices = *vertices, .vertex_count = VERTICES,
        .triangles = *triangles, .triangle_count = TRIANGLES,
        .joints = (int32_t[]){TAIL0}, .inverse_binds = poses[0][TAIL0], .joint_count = 1,
        .weights = weights, .weight_joints = joints, .weight_vertices = owners, .weight_count = VERTICES,
    };
    CHECK(skin.triangle_count <= SPC_MAX_TRIANGLES && skin.weight_count <= SPC_MAX_WEIGHTS);
    CHECK(skin.vertex_count <= SPC_MAX_VERTICES);
    OK(spc_world_add_skin(world, &skin));
}

static void fit_and_draw(void) {
    const spc_world first = create();
    const spc_scene own = scene();
    spc_world world;
    add_tube(first);
    OK(spc_world_create_like(first, &own, &world));
    OK(spc_world_destroy(first));

    int32_t nodes[NODES];
    size_t count;
    OK(spc_world_get_fit_nodes(world, nodes, NODES, &count));
    CHECK(count == NODES && nodes[TAIL1] == TAIL1);
    OK(spc_world_fit(world, TEXT("{\"chains\": [{\"root\": \"Tail0\"}]}"), poses[0][0], COUNT, 0));
    OK(spc_world_get_fit_notes(world, text, sizeof text, NULL));
    OK(spc_world_get_fitted_setup(world, text, sizeof text, NULL));
    CHECK(strstr(text, "\"preset\""));
    OK(spc_world_load_setup(world, TEXT(text)));

    spc_fitted_capsule capsules[2] = {{.size = sizeof *capsules}};
    OK(spc_world_fit_capsules(world, nodes, 2, capsules, 2, NULL));
    const spc_fitted_capsule tube = capsules[TAIL0];
    CHECK(!capsules[HIPS].has_skin && tube.has_skin && fabs(tube.start[1] - tube.end[1]) > 0.3);
    CHECK(fabs(tube.radius - 0.25) < 0.06 && fabs(tube.end_radius - 0.25) < 0.06);

    // This puts the tube on pixels 4 to 12 of each row.
    const double view[NODES][16] = {{0}, {16, 0, 0, 0, 0, -16, 0, 0, 0, 0, -16, 0, 8, 0, 0, 1}};
    const uint32_t colours[NODES] = {0, 0x0000FF, 0};
    uint32_t pixels[16][16];
    OK(spc_world_draw_skins(world, *view, NODES, 0, colours, 16, 16, *pixels, 16 * 16));
    CHECK(pixels[8][8] >> 24 == 0xFF && (pixels[8][8] & 0xFF) > 0 && pixels[8][1] == 0);
    OK(spc_world_destroy(world));
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && spc_abi_version() >= SPC_ABI_VERSION && SPC_ABI_VERSION >= 2);
    FILE *file = fopen(argv[1], "rb");
    CHECK(file && fread(setup, 1, sizeof setup - 1, file) > 0);
    fclose(file);

    animate();
    find_names();
    give_facts();
    keep_few_keys();
    join_clips();
    lock_and_outline();
    fit_and_draw();
    return 0;
}
