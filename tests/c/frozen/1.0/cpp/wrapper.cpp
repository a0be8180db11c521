// The C++ wrapper. This is built twice, with and without exceptions.

#include <springchain.hpp>
#include <type_traits>

#include "rig.h"

using springchain::Matrix;
using springchain::World;

static_assert(!std::is_copy_constructible_v<World> && std::is_nothrow_move_assignable_v<World>);
static_assert(std::is_nothrow_move_constructible_v<springchain::Snapshot>);

namespace {

constexpr int frames = 20;

bool holds(const std::string &text, const char *words) { return text.find(words) != text.npos; }

/// A C rig, whose world the wrapper owns.
struct Wrapped {
    Rig rig = busy_rig(frames);
    World world{rig.world};
    springchain::Poses poses{rig.poses, rig.count};
    std::vector<Matrix> solved{rig.count, Matrix{}};

    ~Wrapped() { free_poses(&rig); }
    springchain::Poses pose(int frame) const { return {pose_at(&rig, rig.poses, frame), rig.nodes}; }
};

void a_world_dies_with_its_last_owner() {
    World kept = *World::create();
    const spc_world replaced = kept.handle();
    {
        World moved = *World::create();
        kept = std::move(moved);
        CHECK(moved.set_threads(1).code() == SPC_ERROR_HANDLE);
    }
    CHECK(kept.set_threads(1));
    FAILS(SPC_ERROR_HANDLE, "destroyed", spc_world_set_threads(replaced, 1));
}

void an_error_carries_its_message_and_an_empty_value() {
    springchain::Scene scene;
    scene.fps = -1;
    auto world = World::create(scene);
    CHECK(!world && world.code() == SPC_ERROR_ARGUMENT && holds(world.message(), "fps"));
    CHECK(world->add_chain("Tail").code() == SPC_ERROR_HANDLE && world->pose_nodes()->empty());
}

void every_kind_of_entry_and_value_reaches_the_setup() {
    World world(bare_rig(2, 4, frames).world);
    CHECK(world.set_scene(springchain::Scene()) && *world.add_node("Prop", 0, SPC_NODE_PROP) == 10);
    const springchain::Entry chain = *world.add_chain(std::string("C0_0"));
    CHECK(chain.set_texts("root", {"C0_0", "C1_0"}) && chain.set_text("preset", "hair"));
    CHECK(chain.set_numbers("twist", {0.25, 0.5}) && *chain.json("twist") == "[0.25,0.5]");
    CHECK(chain.set_keys("blend", {{0.5, 0.25}}) && holds(*chain.json("blend"), "[[0.5,0.25]]"));
    CHECK(chain.set_json("flex", "0.125") && world.top().set_number("substeps", 3));
    CHECK(world.add_capsule("Hips", "Ball", 0.1) && world.add_sphere("Prop", 0.2));
    CHECK(world.add_plane({0, 1, 0})->index() == 2 && world.add_link({"C0_1", "C1_1"}));
    CHECK(world.add_wind({1, 0, 0}, 0, 1) && world.add_explosion("Ball", 0, 1, 2));
    CHECK(world.add_entry(SPC_WIND, R"({"direction": [0, 0, 1]})")->remove());
    CHECK(*world.count_entries(SPC_WIND) == 1 && world.timeline()->frames == 1);

    const std::string saved = *world.setup();
    for (const char *words : {"hair", "0.125", "substeps", "Prop", "C1_1", "explosions"}) {
        CHECK(holds(saved, words));
    }
    CHECK(world.load_setup(saved) && *springchain::check_setup(saved) == saved);
    CHECK(holds(*springchain::settings_json(), "twist"));
    CHECK(*springchain::library_version() == SDK_VERSION);
}

void a_bake_matches_the_c_call_and_reports() {
    Wrapped test;
    CHECK(test.world.bake(test.poses, test.solved));
    OK(bake(&test.rig));
    CHECK(memcmp(test.solved.data(), test.rig.solved, test.rig.count * MATRIX_BYTES) == 0);
    CHECK(test.world.report()->frames == frames && test.world.chain_reports()->size() == 3);
    CHECK(holds(*test.world.report_json(), "C2_0"));
    CHECK(test.world.outline(0, test.pose(0))->back().kind == SPC_OUTLINE_CAPSULE);

    const auto cancel = [](double) { return false; };
    CHECK(test.world.bake(test.poses, test.solved, cancel).code() == SPC_ERROR_CANCELLED);
}

void a_snapshot_scrubs_back_and_dies_with_its_owner() {
    Wrapped test;
    std::vector<Matrix> first(test.world.pose_nodes()->size()), second = first;
    CHECK(test.world.start(0, test.pose(0), first));
    spc_snapshot handle = 0;
    {
        const springchain::Snapshot snapshot = *test.world.snapshot();
        handle = snapshot.handle();
        CHECK(test.world.step(test.pose(1), first) && *test.world.frame() == 1);
        CHECK(test.world.restore(snapshot) && snapshot.frame() && *snapshot.frame() == 0);
        CHECK(test.world.step(test.pose(1), second) && first == second);
    }
    FAILS(SPC_ERROR_HANDLE, "destroyed", spc_snapshot_destroy(handle));
}

#if SPRINGCHAIN_EXCEPTIONS
void or_throw_throws_the_error() {
    Wrapped test;
    try {
        test.world.add_sphere("Bal", 1).or_throw();
        CHECK(false);
    } catch (const springchain::Error &error) {
        CHECK(error.code() == SPC_ERROR_SETUP && holds(error.what(), "Ball"));
    }
}

void an_exception_from_progress_comes_out_and_spares_the_world() {
    Wrapped test;
    try {
        (void)test.world.bake(test.poses, test.solved, [](double) -> bool { throw 42; });
        CHECK(false);
    } catch (int thrown) {
        CHECK(thrown == 42 && test.world.bake(test.poses, test.solved));
    }
}
#endif

}  // namespace

int main() {
    RUN(a_world_dies_with_its_last_owner);
    RUN(an_error_carries_its_message_and_an_empty_value);
    RUN(every_kind_of_entry_and_value_reaches_the_setup);
    RUN(a_bake_matches_the_c_call_and_reports);
    RUN(a_snapshot_scrubs_back_and_dies_with_its_owner);
#if SPRINGCHAIN_EXCEPTIONS
    RUN(or_throw_throws_the_error);
    RUN(an_exception_from_progress_comes_out_and_spares_the_world);
#endif
}
