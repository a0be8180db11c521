// A bake as the hosts make it: a request, facts about the scene, and keys.

#include "rig.h"

enum { FRAMES = 60, ROOM = 16 };

#define PART "{\"range\": [\"20f\", \"40f\"], \"chains\": [{\"root\": \"C*_0\"}], " \
             "\"colliders\": [{\"node\": \"Ball\"}]}"
#define BALL "{\"shape\": \"sphere\", \"radius\": 0.1}"

static Rig requested(void) {
    Rig rig = bare_rig(2, 3, FRAMES);
    OK(spc_world_request(rig.world, PART, strlen(PART)));
    return rig;
}

static void a_request_names_its_nodes_and_frames_before_it_has_facts(void) {
    const Rig rig = requested();
    spc_named_node named[ROOM] = {{.size = sizeof *named}};
    size_t count;
    OK(spc_world_get_named_nodes(rig.world, named, ROOM, &count));
    CHECK(count == 7 && named[3].node == 5 && named[3].chain == 1 && named[3].entry == 0);
    CHECK(named[6].node == 1 && named[6].scope == SPC_COLLIDER && named[6].chain == SPC_NONE);

    spc_range range = {.size = sizeof range};
    OK(spc_world_get_range(rig.world, &range));
    CHECK(range.first_frame == 0 && range.lead_in == 20 && range.keyed == 21);
    CHECK(range.frames == 43 && range.joined_before == 2 && range.joined_after == 2);

    FAILS(SPC_ERROR_SETUP, "radius", spc_world_get_pose_nodes(rig.world, NULL, 0, &count));
    OK(spc_world_set_object(rig.world, 1, BALL));
    OK(spc_world_get_pose_nodes(rig.world, NULL, 0, &count));
    OK(spc_world_destroy(rig.world));
}

static void facts_need_a_request(void) {
    Rig rig = make_rig(1, 3, FRAMES, PLAIN_SETUP);
    FAILS(SPC_ERROR_STATE, "spc_world_request", spc_world_set_object(rig.world, 1, BALL));
    free_rig(&rig);
}

static void keys_are_those_of_the_solved_poses(void) {
    Rig rig = requested();
    const double still = 0;
    OK(spc_world_set_object(rig.world, 1, BALL));
    FAILS(SPC_ERROR_ARGUMENT, "hinge", spc_world_set_curve(rig.world, 5, "hinge", 0, &still, 1));
    OK(spc_world_set_curve(rig.world, 5, "blend", 0, &still, 1));
    rig.frames = 43;
    sample(&rig);

    spc_pose_node pose[ROOM] = {{.size = sizeof *pose}};
    spc_channel_node nodes[ROOM] = {{.size = 0}};
    OK(spc_world_get_pose_nodes(rig.world, pose, ROOM, NULL));
    for (size_t place = 0; place < rig.nodes; ++place) {
        nodes[place].size = sizeof *nodes;
        nodes[place].flags = pose[place].rotates ? SPC_CHANNEL_ROTATES : 0;
        nodes[place].parent = pose[place].parent;
        nodes[place].aim = pose[place].aim;
    }
    const size_t count = rig.nodes * SPC_CURVES * 21;
    double *keys = (double *)allocate(count * sizeof *keys);
    OK(spc_world_bake_keys(rig.world, nodes, rig.nodes, NULL, 0, rig.poses, rig.count, 0,
                           rig.solved, rig.count, 0, keys, count, NULL, NULL));

    // The hips sway along X, so the first root turns about Z alone. The second is blended away.
    const double *swung = keys + (2 * SPC_CURVES + 5) * 21, *held = keys + (5 * SPC_CURVES + 5) * 21;
    for (int frame = 0; frame < 21; ++frame) {
        const double *root = pose_at(&rig, rig.solved, 20 + frame) + 16 * 2;
        CHECK(fabs(swung[frame] - atan2(root[1], root[0])) < 1e-9 && fabs(held[frame]) < 1e-9);
    }
    CHECK(fabs(swung[10]) > 0.05);

    OK(spc_world_set_neighbours(rig.world, rig.poses, 4 * rig.nodes, 0));
    FAILS(SPC_ERROR_STATE, "before", spc_world_set_object(rig.world, 1, BALL));
    free(keys);
    free_rig(&rig);
}

static void a_host_that_takes_splines_gets_few_keys(void) {
    Rig rig = make_rig(1, 3, FRAMES, PLAIN_SETUP);
    OK(spc_world_set_json(rig.world, SPC_TOP, 0, "reduce", "0.01"));
    OK(spc_world_set_json(rig.world, SPC_TOP, 0, "interpolation", "\"spline\""));
    spc_pose_node pose[ROOM] = {{.size = sizeof *pose}};
    spc_channel_node nodes[ROOM] = {{.size = 0}};
    OK(spc_world_get_pose_nodes(rig.world, pose, ROOM, NULL));
    int32_t turned = SPC_NONE;
    for (size_t place = 0; place < rig.nodes; ++place) {
        nodes[place].size = sizeof *nodes;
        nodes[place].flags = pose[place].rotates ? SPC_CHANNEL_ROTATES | SPC_CHANNEL_TAKES_SPLINES : 0;
        nodes[place].parent = pose[place].parent;
        nodes[place].aim = pose[place].aim;
        if (pose[place].rotates) turned = (int32_t)place;
    }
    double *played = (double *)allocate(rig.count * SPC_CURVES * sizeof *played);
    OK(spc_world_bake_keys(rig.world, nodes, rig.nodes, NULL, 0, rig.poses, rig.count, 0,
                           rig.solved, rig.count, 0, played, rig.count * SPC_CURVES, NULL, NULL));

    spc_key keys[FRAMES] = {{.size = sizeof *keys}};
    size_t count;
    OK(spc_world_get_sparse_keys(rig.world, turned, keys, FRAMES, &count));
    CHECK(count > 2 && count < FRAMES / 2);
    CHECK(keys[0].frame == 0 && keys[count - 1].frame == FRAMES - 1);
    const double *about_z = played + (turned * SPC_CURVES + 5) * FRAMES;
    for (size_t key = 0; key < count; ++key) {
        CHECK(keys[key].is_spline && keys[key].values[5] == about_z[(int)keys[key].frame]);
    }
    FAILS(SPC_ERROR_BUFFER, "keys", spc_world_get_sparse_keys(rig.world, turned, keys, 1, &count));
    OK(spc_world_get_sparse_keys(rig.world, 0, keys, FRAMES, &count));
    CHECK(count == 0);
    free(played);
    free_rig(&rig);
}

static void names_are_found_and_written_with_no_setup(void) {
    const Rig rig = bare_rig(2, 3, FRAMES);
    int32_t found[ROOM];
    size_t count;
    char path[ROOM];
    OK(spc_world_find_nodes(rig.world, "", "C*", SPC_MATCH_ALL, found, ROOM, &count));
    CHECK(count == 6);
    OK(spc_world_find_nodes(rig.world, "C", "*", SPC_MATCH_ROOTS, found, ROOM, &count));
    CHECK(count == 2 && found[0] == 2 && found[1] == 5);
    OK(spc_world_get_node_path(rig.world, "C", 6, path, sizeof path, NULL));
    CHECK(strcmp(path, "1_1") == 0);
    OK(spc_world_destroy(rig.world));
}

int main(void) {
    RUN(a_request_names_its_nodes_and_frames_before_it_has_facts);
    RUN(facts_need_a_request);
    RUN(keys_are_those_of_the_solved_poses);
    RUN(a_host_that_takes_splines_gets_few_keys);
    RUN(names_are_found_and_written_with_no_setup);
    return 0;
}
