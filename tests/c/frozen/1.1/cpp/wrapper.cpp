// A C++ program of release 1.1, which must build with every later wrapper. Never edit it.
//
// It uses all that 1.1 adds to the wrapper.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <springchain.hpp>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : (std::printf("line %d\n", __LINE__), std::exit(1)))

using springchain::Matrix;
using springchain::World;

namespace {

enum { hips, tail0, tail1, nodes, frames = 40, rotate_z = 5 };

/// The hips jump by 1 along X after the first frame. Tail1 hangs 1 below Tail0, which is on them.
Matrix sample(int node, int frame) {
    return {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, frame > 0 ? 1.0 : 0, node == tail1 ? -1.0 : 0, 0, 1};
}

std::vector<Matrix> poses(int first, int count) {
    std::vector<Matrix> all;
    for (int index = 0; index < count * nodes; ++index) {
        all.push_back(sample(index % nodes, first + index / nodes));
    }
    return all;
}

World create() {
    springchain::Scene scene;
    scene.last_frame = frames - 1;
    World world = World::create(scene).or_throw();
    std::int32_t parent = SPC_NONE;
    for (const char *name : {"Hips", "Tail0", "Tail1"}) {
        parent = world.add_node(name, parent).or_throw();
        world.set_rest(parent, sample(parent, 0)).or_throw();
    }
    return world;
}

/// Tail0's turn about Z on each keyed frame.
std::vector<double> bake(World &world, std::uint32_t takes = 0) {
    springchain::Channels channels = springchain::plain_channels(world.pose_nodes().or_throw());
    for (spc_channel_node &node : channels.nodes) node.flags |= takes;
    const spc_range range = world.range().or_throw();
    const std::vector<Matrix> input = poses(int(range.first_frame), range.frames);
    std::vector<Matrix> solved(input.size());
    double done = 0;
    const auto hear = [&](double share) { return (done = share) <= 1; };
    const std::vector<double> keys = world.bake_keys(channels, input, solved, hear).or_throw();
    CHECK(done == 1 && channels.transforms.empty());
    CHECK(keys == world.bake_keys(channels, input, solved).or_throw());
    const auto first = keys.begin() + (tail0 * SPC_CURVES + rotate_z) * range.keyed;
    return {first, first + range.keyed};
}

bool holds(const std::string &text, const char *words) { return text.find(words) != text.npos; }

void give_facts() {
    World world = create();
    CHECK(world.find_nodes("Tail*")->size() == 2 && *world.node_path(tail1) == "Tail1");
    CHECK(world.find_nodes("*", SPC_MATCH_ROOTS, "Tail")->front() == tail0);
    CHECK(world.request(R"({"range": ["10f", "20f"], "colliders": [{"node": "Hips"}],
        "chains": [{"root": "Tail0", "tip": "own", "collision": "none"}]})"));
    CHECK(world.named_nodes()->back().scope == SPC_COLLIDER);
    CHECK(world.set_object(hips, R"({"shape": "sphere", "radius": 0.125})"));
    CHECK(world.set_tip(tail1, {0, -3, 0}) && world.set_curve(tail0, "blend", 0, {0.0}));
    CHECK(world.add_baked(0, 9) && world.range()->joined_before == 2);
    const std::vector<Matrix> beside = poses(8, 4);
    CHECK(world.set_neighbours(beside));
    CHECK(std::fabs(bake(world)[5]) < 1e-6 && world.chain_reports()->front().length == 4);
}

void keep_few_keys() {
    World world = create();
    CHECK(world.request(R"({"reduce": 0.01, "chains": [{"root": "Tail0", "spring": 0.5}]})"));
    // At spring 0.5 the bone aims halfway between its old tip and its new one.
    CHECK(std::fabs(bake(world, SPC_CHANNEL_TAKES_LINEAR)[1] + std::atan(0.5)) < 0.03);
    const std::vector<spc_key> keys = world.sparse_keys(tail0).or_throw();
    CHECK(keys.size() < frames / 2 && keys.back().frame == frames - 1);
}

void join_clips() {
    const char *setup = R"({"chains": [{"root": "Tail0", "spring": 0.99}],
        "clips": [{"name": "Run", "from": "Idle", "to": "Idle"}]})";
    CHECK(holds(*springchain::order_clips(setup, R"([{"names": ["Run"]}, {"names": ["Idle"]}])"), "steps"));
    World idle = create(), run = create();
    CHECK(idle.request(springchain::setup_for_clip(setup, {"Idle"}).or_throw()));
    CHECK(run.request(springchain::setup_for_clip(setup, {"Run"}).or_throw()));
    const double last_turn = bake(idle).back();
    const springchain::BakedEnds ends = idle.baked_ends().or_throw();
    CHECK(run.set_from(ends) && run.set_to(ends));
    CHECK(last_turn < -0.1 && std::fabs(bake(run).front() - last_turn) < 1e-4);

    const std::vector<Matrix> still = poses(1, frames), pose = poses(0, 1);
    CHECK(idle.suggested_loop(still) && idle.rotations(pose)->at(4 * tail0 + 3) == 1);
}

void lock_and_outline() {
    World world = create();
    CHECK(world.request(R"({"chains": [{"root": "Tail0", "collision": "none"}]})"));
    CHECK(world.add_box("Hips", {2, 4, 6})->index() == 0);
    const spc_channel_node node = springchain::plain_channels(*world.pose_nodes()).nodes[tail0];
    CHECK(world.set_locks(tail0, SPC_LOCK_ROTATE_X | SPC_LOCK_ROTATE_Z, node));
    CHECK(std::fabs(bake(world)[1]) < 1e-6);
    const std::vector<Matrix> pose = poses(0, 1);
    const std::vector<spc_outline_part> parts = world.solved_outline(0, pose, pose).or_throw();
    int boxes = 0;
    for (const auto &part : parts) boxes += part.kind == SPC_OUTLINE_BOX && part.half_axes[8] == 3;
    CHECK(boxes == 1);
}

void fit() {
    springchain::Skin skin;
    skin.name = "Flag";
    skin.vertices = {{0, 0, 0}, {0, -1, 0}, {1, 0, 0}};
    skin.triangles = {{0, 1, 2}};
    skin.joints = {springchain::Skin::Joint{tail0, sample(tail0, 0)}};
    skin.weights = {springchain::Skin::Weight{0, 0, 1}, {1, 0, 1}, {2, 0, 1}};
    World first = create();
    CHECK(first.add_skin(skin) && !first.add_skin(spc_skin{}));

    World world = World::create_like(first).or_throw();
    const std::vector<Matrix> pose = poses(0, 1);
    CHECK(world.fit_nodes()->size() == nodes && world.fit());
    const std::string setup = world.fit(R"({"chains": [{"root": "Tail0"}]})", pose).or_throw();
    CHECK(holds(setup, "preset") && world.load_setup(setup) && world.fit_notes());
    CHECK(world.fit_capsules({hips})->front().has_skin == 0);
}

}  // namespace

int main() {
    give_facts();
    keep_few_keys();
    join_clips();
    lock_and_outline();
    fit();
}
