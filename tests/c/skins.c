// Skins, and worlds that share them.

#include "skin.h"

enum { FRAMES = 10 };

/// A sound skin is refused, by name, once `spoil` has changed it or its band.
#define REFUSED(status, words, spoil) \
    (skin = band_skin(&rig, &band), (void)(spoil), \
     FAILS(status, words, spc_world_add_skin(rig.world, &skin)), \
     FAILS(status, "\"Band\"", spc_world_add_skin(rig.world, &skin)))

static void sizes_are_checked_before_a_buffer_is_read(void) {
    const Rig rig = bare_rig(3, 3, FRAMES);
    Band band;
    spc_skin skin;
    REFUSED(SPC_ERROR_LIMIT, "vertices", skin.vertex_count = SPC_MAX_VERTICES + 1);
    REFUSED(SPC_ERROR_LIMIT, "triangles", skin.triangle_count = SPC_MAX_TRIANGLES + 1);
    REFUSED(SPC_ERROR_LIMIT, "joints", skin.joint_count = SPC_MAX_COUNT + 1);
    REFUSED(SPC_ERROR_LIMIT, "weights", skin.weight_count = SIZE_MAX);
    // The vertices come first, and reading this many would run off their buffer.
    REFUSED(SPC_ERROR_LIMIT, "weights",
            (skin.vertex_count = SPC_MAX_VERTICES, skin.weight_count = SPC_MAX_WEIGHTS + 1));
    OK(spc_world_destroy(rig.world));
}

static void a_fault_names_the_mesh_and_leaves_the_world_running(void) {
    Rig rig = busy_rig(FRAMES);
    Band band;
    spc_skin skin;
    OK(advance(&rig, 0));
    REFUSED(SPC_ERROR_ARGUMENT, "vertices is null", skin.vertices = NULL);
    REFUSED(SPC_ERROR_ARGUMENT, "triangles is null", skin.triangles = NULL);
    REFUSED(SPC_ERROR_ARGUMENT, "joints is null", skin.joints = NULL);
    REFUSED(SPC_ERROR_ARGUMENT, "inverse_binds is null", skin.inverse_binds = NULL);
    REFUSED(SPC_ERROR_ARGUMENT, "weights is null", skin.weights = NULL);
    REFUSED(SPC_ERROR_ARGUMENT, "weight_joints is null", skin.weight_joints = NULL);
    REFUSED(SPC_ERROR_ARGUMENT, "evenly", (skin.weight_vertices = NULL, skin.weight_count = 3));
    REFUSED(SPC_ERROR_ARGUMENT, "evenly", (skin.weight_vertices = NULL, skin.vertex_count = 0));
    REFUSED(SPC_ERROR_ARGUMENT, "vertex 2 holds NaN", band.vertices[7] = NAN);
    REFUSED(SPC_ERROR_ARGUMENT, "joint 1 holds inf", band.inverse_binds[17] = INFINITY);
    REFUSED(SPC_ERROR_ARGUMENT, "vertex 3 has a weight of NaN", band.weights[3] = NAN);
    REFUSED(SPC_ERROR_ARGUMENT, "triangle 1 uses vertex 4", band.triangles[3] = 4);
    REFUSED(SPC_ERROR_ARGUMENT, "joint 4", band.weight_joints[0] = 4);
    REFUSED(SPC_ERROR_ARGUMENT, "vertex 4", band.weight_vertices[0] = 4);
    REFUSED(SPC_ERROR_ARGUMENT, "node -1", band.joints[2] = SPC_NONE);
    REFUSED(SPC_ERROR_ARGUMENT, "node 99", band.joints[2] = 99);
    OK(advance(&rig, 1));

    skin = band_skin(&rig, &band);
    skin.weight_vertices = NULL;
    OK(spc_world_add_skin(rig.world, &skin));
    FAILS(SPC_ERROR_STATE, "start", advance(&rig, 2));
    free_rig(&rig);
}

static void a_skin_is_drawn_with_no_setup(void) {
    Rig rig = bare_rig(1, 1, FRAMES);
    const double vertices[] = {1, 1, 0, 7, 1, 0, 1, 7, 0}, weights[] = {1, 1, 1};
    const uint32_t triangle[] = {0, 1, 2}, zeros[3] = {0}, colours[3] = {0x0000FF};
    const int32_t joint = 0;
    double pose[3 * 16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const spc_skin skin = {sizeof skin, "Sail", vertices, 3, triangle, 1, &joint, pose, 1, weights, zeros, NULL, 3};
    uint32_t pixels[8][16];
    OK(spc_world_add_skin(rig.world, &skin));
    pose[12] = 8;
    OK(spc_world_draw_skins(rig.world, pose, 3, 0, colours, 16, 8, *pixels, 8 * 16));
    CHECK(pixels[2][10] >> 8 == 0xFF0000 && (pixels[2][10] & 0xFF) > 0);
    CHECK(pixels[2][2] == 0 && pixels[6][14] == 0);
    OK(spc_world_destroy(rig.world));
}

static void a_world_made_like_another_outlives_it_and_bakes_the_same(void) {
    Rig first = bare_rig(3, 5, FRAMES), second = first;
    const spc_scene scene = scene_of(FRAMES);
    Band band;
    const spc_skin skin = band_skin(&first, &band);
    int32_t count;
    OK(spc_world_add_skin(first.world, &skin));
    OK(spc_world_load_setup(first.world, BUSY_SETUP, strlen(BUSY_SETUP)));
    OK(spc_world_create_like(first.world, &scene, &second.world));
    OK(spc_world_count_entries(second.world, SPC_CHAIN, &count));
    CHECK(count == 0);

    sample(&first);
    OK(bake(&first));
    OK(spc_world_add_node(first.world, "C9_0", 0, SPC_NODE_JOINT, NULL));
    OK(spc_world_destroy(first.world));
    OK(spc_world_add_node(second.world, "Own", 0, SPC_NODE_PROP, &count));
    CHECK(count == 2 + 3 * 5);
    OK(spc_world_load_setup(second.world, BUSY_SETUP, strlen(BUSY_SETUP)));
    sample(&second);
    OK(bake(&second));
    spc_chain_report chains[3] = {{.size = sizeof *chains}};
    OK(spc_world_get_chain_reports(second.world, chains, COUNT(chains), NULL));
    CHECK((chains[0].skin_depth == 0 || chains[1].skin_depth == 0) && chains[2].skin_depth == -1);
    CHECK(same_bits(&first, &second));
    free_poses(&first);
    free_rig(&second);
}

int main(void) {
    RUN(sizes_are_checked_before_a_buffer_is_read);
    RUN(a_fault_names_the_mesh_and_leaves_the_world_running);
    RUN(a_skin_is_drawn_with_no_setup);
    RUN(a_world_made_like_another_outlives_it_and_bakes_the_same);
    return 0;
}
