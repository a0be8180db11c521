// springchain for C++17: a header-only wrapper of springchain.h. MIT licence.
//
// Handles are owned by move-only objects. A call that can fail returns a Result, and the wrapper
// throws only when `or_throw()` asks it to, so it also serves builds with no exceptions.
// springchain.h documents each call, and docs/programmers/cpp.md is the manual.

#ifndef SPRINGCHAIN_HPP
#define SPRINGCHAIN_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "springchain.h"

// The two modes get different symbols, so that one program may hold both.
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define SPRINGCHAIN_EXCEPTIONS 1
#define SPRINGCHAIN_MODE with_exceptions
#else
#define SPRINGCHAIN_EXCEPTIONS 0
#define SPRINGCHAIN_MODE without_exceptions
#endif

namespace springchain {
inline namespace SPRINGCHAIN_MODE {

/// A world matrix, in the layout that springchain.h gives.
using Matrix = std::array<double, 16>;
using Vector = std::array<double, 3>;
/// A time in seconds, and a value.
using Key = std::array<double, 2>;

/// What `or_throw()` throws.
class Error : public std::runtime_error {
public:
    Error(spc_status code, const std::string &message) : runtime_error(message), code_(code) {}
    spc_status code() const noexcept { return code_; }

private:
    spc_status code_;
};

/// Whether a call worked, and if not, why.
class [[nodiscard]] Status {
public:
    Status() = default;
    Status(spc_status code, std::string message) : code_(code), message_(std::move(message)) {}

    /// Takes what a C call has just returned on this thread, with its message.
    Status(spc_status code) : code_(code) {
        char text[SPC_MAX_MESSAGE];
        if (code != SPC_OK && spc_error_message(text, sizeof text, nullptr) == SPC_OK) {
            message_ = text;
        }
    }

    explicit operator bool() const noexcept { return code_ == SPC_OK; }
    spc_status code() const noexcept { return code_; }
    const std::string &message() const noexcept { return message_; }

#if SPRINGCHAIN_EXCEPTIONS
    void or_throw() const {
        if (code_ != SPC_OK) throw Error(code_, message_);
    }
#endif

private:
    spc_status code_ = SPC_OK;
    std::string message_;
};

/// A status and a value. After an error the value is empty, and still safe to touch.
template <class T>
class [[nodiscard]] Result : public Status {
public:
    Result(Status status, T value = T()) : Status(std::move(status)), value_(std::move(value)) {}

    T &operator*() & noexcept { return value_; }
    const T &operator*() const & noexcept { return value_; }
    T operator*() && { return std::move(value_); }
    T *operator->() noexcept { return &value_; }
    const T *operator->() const noexcept { return &value_; }

#if SPRINGCHAIN_EXCEPTIONS
    const T &or_throw() const & { return Status::or_throw(), value_; }
    T or_throw() && { return Status::or_throw(), std::move(value_); }
#endif

private:
    T value_;
};

/// Borrows a text for one call.
struct Text {
    Text(const char *text) noexcept : data(text) {}
    Text(const std::string &text) noexcept : data(text.c_str()) {}
    const char *data;
};

/// Borrows matrices to read: a vector, or any memory with a stride in bytes.
struct Poses {
    Poses(const double *first, std::size_t matrices, std::size_t bytes = 0) noexcept
        : data(first), count(matrices), stride(bytes) {}
    Poses(const std::vector<Matrix> &all) noexcept
        : Poses(all.empty() ? nullptr : all[0].data(), all.size(), sizeof(Matrix)) {}
    const double *data;
    std::size_t count, stride;
};

/// Borrows matrices to write.
struct SolvedPoses {
    SolvedPoses(double *first, std::size_t matrices, std::size_t bytes = 0) noexcept
        : data(first), count(matrices), stride(bytes) {}
    SolvedPoses(std::vector<Matrix> &all) noexcept
        : SolvedPoses(all.empty() ? nullptr : all[0].data(), all.size(), sizeof(Matrix)) {}
    double *data;
    std::size_t count, stride;
};

/// How a host keys each node of a pose. Each takes its `transform_count` from `transforms` in turn.
struct Channels {
    std::vector<spc_channel_node> nodes;
    std::vector<spc_transform> transforms;
};

/// A mesh that nodes deform, as `spc_skin` describes it.
struct Skin {
    struct Joint {
        std::int32_t node;
        Matrix inverse_bind;
    };
    struct Weight {
        /// Indices into `vertices` and `joints`.
        std::uint32_t vertex, joint;
        double weight;
    };
    std::string name;
    std::vector<Vector> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;
    std::vector<Joint> joints;
    std::vector<Weight> weights;
};

namespace detail {

template <class T>
T sized() noexcept {
    T value{};
    value.size = sizeof value;
    return value;
}

/// Runs `call(&value)`.
template <class T, class Call>
Result<T> fetch(T value, Call call) {
    const Status status = call(&value);
    return {status, value};
}

/// Runs `call(buffer, capacity, &count)` until the buffer is long enough. Another thread may
/// change the answer between two tries.
template <class Buffer, class Call>
Result<Buffer> fetch_all(typename Buffer::value_type blank, Call call) {
    std::size_t count = 0;
    Buffer buffer;
    spc_status code = call(nullptr, 0, &count);
    for (bool again = code == SPC_OK; again; again = code == SPC_ERROR_BUFFER) {
        buffer.assign(count + 1, blank);
        code = call(buffer.data(), buffer.size(), &count);
    }
    buffer.resize(code == SPC_OK ? count : 0);
    return {code, std::move(buffer)};
}

template <class Call>
Result<std::string> fetch_text(Call call) {
    return fetch_all<std::string>('\0', call);
}

template <class T, class Call>
Result<std::vector<T>> fetch_structs(Call call) {
    return fetch_all<std::vector<T>>(sized<T>(), call);
}

inline std::vector<const char *> pointers(const std::vector<std::string> &texts) {
    std::vector<const char *> all;
    for (const std::string &text : texts) all.push_back(text.c_str());
    return all;
}

/// One field of each item, side by side.
template <class Item, class Field>
std::vector<Field> column(const std::vector<Item> &items, Field Item::*field) {
    std::vector<Field> all;
    all.reserve(items.size());
    for (const Item &item : items) all.push_back(item.*field);
    return all;
}

/// The numbers of all the rows, as one run.
template <class T, std::size_t N>
const T *flat(const std::vector<std::array<T, N>> &rows) noexcept {
    static_assert(sizeof(std::array<T, N>) == N * sizeof(T));
    return rows.empty() ? nullptr : rows[0].data();
}

/// Runs `call(callback, user)`, whose callback is `progress`. What that throws comes out of here,
/// without passing through the library.
template <class Progress, class Call>
Status listen(Progress &progress, Call call) {
    struct Listener {
        Progress &hear;
        std::exception_ptr thrown;
    } listener{progress, nullptr};
    const auto relay = [](void *user, double done) noexcept -> std::int32_t {
        auto &target = *static_cast<Listener *>(user);
#if SPRINGCHAIN_EXCEPTIONS
        try {
            return target.hear(done) ? 1 : 0;
        } catch (...) {
            target.thrown = std::current_exception();
            return 0;
        }
#else
        return target.hear(done) ? 1 : 0;
#endif
    };
    Status status = call(relay, &listener);
    if (listener.thrown) std::rethrow_exception(listener.thrown);
    return status;
}

/// Owns a handle of the kind that `Kind::destroy` frees.
template <class Kind>
class Owner {
public:
    Owner() = default;
    /// Takes over a handle from the C API.
    explicit Owner(std::uint64_t handle) noexcept : handle_(handle) {}
    Owner(Owner &&other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
    Owner &operator=(Owner other) noexcept { return std::swap(handle_, other.handle_), *this; }
    ~Owner() {
        if (handle_ != 0) Kind::destroy(handle_);
    }

    /// For calls to the C API. It is 0 in an empty object, whose calls return SPC_ERROR_HANDLE.
    std::uint64_t handle() const noexcept { return handle_; }

private:
    std::uint64_t handle_ = 0;
};

struct WorldKind {
    static void destroy(spc_world world) noexcept { spc_world_destroy(world); }
};

struct EndsKind {
    static void destroy(spc_ends ends) noexcept { spc_ends_destroy(ends); }
};

struct SnapshotKind {
    static void destroy(spc_snapshot snapshot) noexcept { spc_snapshot_destroy(snapshot); }
};

}  // namespace detail

inline Result<std::string> library_version() { return detail::fetch_text(spc_library_version); }
inline Result<std::string> settings_json() { return detail::fetch_text(spc_settings_get_json); }

inline Result<std::string> check_setup(std::string_view json, spc_setup_form form = SPC_FORM_PLAIN) {
    return detail::fetch_text(
        [&](auto... out) { return spc_setup_check(json.data(), json.size(), form, out...); });
}

/// The setup of a clip that has these names.
inline Result<std::string> setup_for_clip(std::string_view json, const std::vector<std::string> &names) {
    const auto texts = detail::pointers(names);
    return detail::fetch_text([&](auto... out) {
        return spc_setup_for_clip(json.data(), json.size(), texts.data(), texts.size(), out...);
    });
}

/// The order in which clips must be baked. `clips` and the result are JSON.
inline Result<std::string> order_clips(std::string_view json, Text clips) {
    return detail::fetch_text([&](auto... out) {
        return spc_setup_order_clips(json.data(), json.size(), clips.data, out...);
    });
}

/// The channels of nodes that are plain translation, XYZ rotation and scale.
inline Channels plain_channels(const std::vector<spc_pose_node> &pose) {
    Channels channels;
    for (const spc_pose_node &node : pose) {
        spc_channel_node &own = channels.nodes.emplace_back(detail::sized<spc_channel_node>());
        if (node.rotates) own.flags |= SPC_CHANNEL_ROTATES;
        if (node.translates) own.flags |= SPC_CHANNEL_TRANSLATES;
        own.parent = node.parent;
        own.aim = node.aim;
    }
    return channels;
}

/// A scene that starts with the library's defaults.
struct Scene : spc_scene {
    Scene() noexcept : spc_scene(detail::sized<spc_scene>()) { spc_scene_init(this); }
};

/// The top level of a setup, or one chain, collider, link, wind or explosion. It owns nothing.
class Entry {
public:
    Entry() = default;
    Entry(spc_world world, spc_scope scope, std::int32_t index) noexcept
        : world_(world), scope_(scope), index_(index) {}

    std::int32_t index() const noexcept { return index_; }

    Status set_number(Text key, double value) const {
        return spc_world_set_number(world_, scope_, index_, key.data, value);
    }
    Status set_numbers(Text key, const std::vector<double> &values) const {
        return spc_world_set_numbers(world_, scope_, index_, key.data, values.data(), values.size());
    }
    Status set_keys(Text key, const std::vector<Key> &keys) const {
        return spc_world_set_keys(world_, scope_, index_, key.data, detail::flat(keys), keys.size());
    }
    Status set_text(Text key, Text value) const {
        return spc_world_set_text(world_, scope_, index_, key.data, value.data);
    }
    Status set_texts(Text key, const std::vector<std::string> &values) const {
        const auto texts = detail::pointers(values);
        return spc_world_set_texts(world_, scope_, index_, key.data, texts.data(), texts.size());
    }
    Status set_json(Text key, Text json) const {
        return spc_world_set_json(world_, scope_, index_, key.data, json.data);
    }
    Result<std::string> json(Text key) const {
        return detail::fetch_text([&](auto... out) {
            return spc_world_get_json(world_, scope_, index_, key.data, out...);
        });
    }

    /// Later entries of the scope move down by one.
    Status remove() const { return spc_world_remove_entry(world_, scope_, index_); }

private:
    spc_world world_ = 0;
    spc_scope scope_ = SPC_TOP;
    std::int32_t index_ = 0;
};

/// The state of a world's motion at one frame.
class Snapshot : public detail::Owner<detail::SnapshotKind> {
public:
    using Owner::Owner;

    Result<double> frame() const {
        return detail::fetch(0.0, [&](auto out) { return spc_snapshot_get_frame(handle(), out); });
    }
};

/// How a baked clip starts and ends.
class BakedEnds : public detail::Owner<detail::EndsKind> {
public:
    using Owner::Owner;
};

/// Nodes, a setup that names them, and the state of their motion.
class World : public detail::Owner<detail::WorldKind> {
public:
    using Owner::Owner;

    static Result<World> create(const spc_scene &scene = Scene()) {
        if (spc_abi_version() < SPC_ABI_VERSION) {
            return Status(SPC_ERROR_STATE, "the springchain library is older than its header");
        }
        spc_world world = 0;
        const Status status = spc_world_create(&scene, &world);
        return {status, World(world)};
    }

    /// A world with the nodes, the rest pose and the skins of `source`, and an empty setup.
    static Result<World> create_like(const World &source, const spc_scene &scene = Scene()) {
        spc_world world = 0;
        const Status status = spc_world_create_like(source.handle(), &scene, &world);
        return {status, World(world)};
    }

    Status set_scene(const spc_scene &scene) { return spc_world_set_scene(handle(), &scene); }
    Status set_threads(std::uint32_t threads) { return spc_world_set_threads(handle(), threads); }

    // Nodes

    Result<std::int32_t> add_node(Text name, std::int32_t parent = SPC_NONE,
                                  spc_node_kind kind = SPC_NODE_JOINT) {
        return detail::fetch<std::int32_t>(SPC_NONE, [&](auto out) {
            return spc_world_add_node(handle(), name.data, parent, kind, out);
        });
    }
    Status set_rest(std::int32_t node, const Matrix &matrix) {
        return spc_world_set_rest(handle(), node, matrix.data());
    }
    Status add_skin(const spc_skin &skin) { return spc_world_add_skin(handle(), &skin); }
    Status add_skin(const Skin &skin) {
        const auto nodes = detail::column(skin.joints, &Skin::Joint::node);
        const auto binds = detail::column(skin.joints, &Skin::Joint::inverse_bind);
        const auto weights = detail::column(skin.weights, &Skin::Weight::weight);
        const auto joints = detail::column(skin.weights, &Skin::Weight::joint);
        const auto vertices = detail::column(skin.weights, &Skin::Weight::vertex);
        return add_skin(spc_skin{sizeof(spc_skin), skin.name.c_str(),
                                 detail::flat(skin.vertices), skin.vertices.size(),
                                 detail::flat(skin.triangles), skin.triangles.size(),
                                 nodes.data(), detail::flat(binds), nodes.size(),
                                 weights.data(), joints.data(), vertices.data(), weights.size()});
    }
    Result<std::vector<spc_pose_node>> pose_nodes() const {
        return detail::fetch_structs<spc_pose_node>(
            [&](auto... out) { return spc_world_get_pose_nodes(handle(), out...); });
    }
    Result<spc_timeline> timeline() const {
        return detail::fetch(detail::sized<spc_timeline>(),
                             [&](auto out) { return spc_world_get_timeline(handle(), out); });
    }

    Result<std::vector<std::int32_t>> find_nodes(Text pattern, spc_match wanted = SPC_MATCH_ALL,
                                                 Text prefix = "") const {
        return detail::fetch_all<std::vector<std::int32_t>>(0, [&](auto... out) {
            return spc_world_find_nodes(handle(), prefix.data, pattern.data, wanted, out...);
        });
    }
    Result<std::string> node_path(std::int32_t node, Text prefix = "") const {
        return detail::fetch_text([&](auto... out) {
            return spc_world_get_node_path(handle(), prefix.data, node, out...);
        });
    }

    // The setup

    Status load_setup(std::string_view json) {
        return spc_world_load_setup(handle(), json.data(), json.size());
    }
    Result<std::string> setup(spc_setup_form form = SPC_FORM_PLAIN) const {
        return detail::fetch_text(
            [&](auto... out) { return spc_world_get_setup(handle(), form, out...); });
    }
    Entry top() noexcept { return entry(SPC_TOP, 0); }
    Entry entry(spc_scope scope, std::int32_t index) noexcept { return {handle(), scope, index}; }
    Result<std::int32_t> count_entries(spc_scope scope) const {
        return detail::fetch<std::int32_t>(
            0, [&](auto out) { return spc_world_count_entries(handle(), scope, out); });
    }
    Result<Entry> add_chain(Text root) { return add(SPC_CHAIN, spc_world_add_chain, root.data); }
    Result<Entry> add_capsule(Text node, Text to, double radius) {
        return add(SPC_COLLIDER, spc_world_add_capsule, node.data, to.data, radius);
    }
    Result<Entry> add_sphere(Text node, double radius) {
        return add(SPC_COLLIDER, spc_world_add_sphere, node.data, radius);
    }
    Result<Entry> add_box(Text node, const Vector &extents) {
        return add(SPC_COLLIDER, spc_world_add_box, node.data, extents.data());
    }
    Result<Entry> add_plane(const Vector &normal) {
        return add(SPC_COLLIDER, spc_world_add_plane, normal.data());
    }
    Result<Entry> add_link(const std::vector<std::string> &joints) {
        return add(SPC_LINK, spc_world_add_link, detail::pointers(joints).data(), joints.size());
    }
    Result<Entry> add_wind(const Vector &direction, double least, double most) {
        return add(SPC_WIND, spc_world_add_wind, direction.data(), least, most);
    }
    Result<Entry> add_explosion(Text node, double least, double most, double start) {
        return add(SPC_EXPLOSION, spc_world_add_explosion, node.data, least, most, start);
    }
    Result<Entry> add_entry(spc_scope scope, Text json) {
        return add(scope, spc_world_add_entry, scope, json.data);
    }

    // Fit

    Result<std::vector<std::int32_t>> fit_nodes() const {
        return detail::fetch_all<std::vector<std::int32_t>>(
            0, [&](auto... out) { return spc_world_get_fit_nodes(handle(), out...); });
    }
    /// Gives `json` with what it leaves out filled in, for `load_setup` or `request`.
    Result<std::string> fit(std::string_view json = "{}", Poses poses = {nullptr, 0}) {
        const Status status =
            spc_world_fit(handle(), json.data(), json.size(), poses.data, poses.count, poses.stride);
        if (!status) return status;
        return detail::fetch_text(
            [&](auto... out) { return spc_world_get_fitted_setup(handle(), out...); });
    }
    Result<std::string> fit_notes() const {
        return detail::fetch_text(
            [&](auto... out) { return spc_world_get_fit_notes(handle(), out...); });
    }
    Result<std::vector<spc_fitted_capsule>> fit_capsules(const std::vector<std::int32_t> &joints) const {
        return detail::fetch_structs<spc_fitted_capsule>([&](auto... out) {
            return spc_world_fit_capsules(handle(), joints.data(), joints.size(), out...);
        });
    }

    // A bake as the hosts ask for it, and the facts that go with it

    Status request(std::string_view json) {
        return spc_world_request(handle(), json.data(), json.size());
    }
    Result<std::vector<spc_named_node>> named_nodes() const {
        return detail::fetch_structs<spc_named_node>(
            [&](auto... out) { return spc_world_get_named_nodes(handle(), out...); });
    }
    Status set_tip(std::int32_t node, const Vector &tip) {
        return spc_world_set_tip(handle(), node, tip.data());
    }
    /// `locks` is a sum of `spc_lock` bits.
    Status set_locks(std::int32_t node, std::int32_t locks, const spc_channel_node &channels,
                     const std::vector<spc_transform> &transforms = {}) {
        return spc_world_set_locks(handle(), node, locks, &channels, transforms.data(),
                                   transforms.size());
    }
    Status set_object(std::int32_t node, Text json) {
        return spc_world_set_object(handle(), node, json.data);
    }
    Status set_curve(std::int32_t node, Text key, double first, const std::vector<double> &values) {
        return spc_world_set_curve(handle(), node, key.data, first, values.data(), values.size());
    }
    Status add_baked(double first, double last) { return spc_world_add_baked(handle(), first, last); }
    Result<spc_range> range() const {
        return detail::fetch(detail::sized<spc_range>(),
                             [&](auto out) { return spc_world_get_range(handle(), out); });
    }
    Status set_neighbours(Poses poses) {
        return spc_world_set_neighbours(handle(), poses.data, poses.count, poses.stride);
    }

    // Clips and poses

    Result<BakedEnds> baked_ends() const {
        spc_ends ends = 0;
        const Status status = spc_ends_create(handle(), &ends);
        return {status, BakedEnds(ends)};
    }
    Status set_from(const BakedEnds &ends) { return spc_world_set_from(handle(), ends.handle()); }
    Status set_to(const BakedEnds &ends) { return spc_world_set_to(handle(), ends.handle()); }
    /// An `spc_loop`.
    Result<std::int32_t> suggested_loop(Poses poses) const {
        return detail::fetch(std::int32_t{}, [&](auto out) {
            return spc_world_get_suggested_loop(handle(), poses.data, poses.count, poses.stride, out);
        });
    }
    /// Four numbers for each node of the pose.
    Result<std::vector<double>> rotations(Poses pose) const {
        return detail::fetch_all<std::vector<double>>(0.0, [&](auto... out) {
            return spc_world_get_rotations(handle(), pose.data, pose.count, pose.stride, out...);
        });
    }

    // Stepping

    Status start(double at, Poses pose, SolvedPoses solved) {
        return spc_world_start(handle(), at, pose.data, pose.count, pose.stride, solved.data,
                               solved.count, solved.stride);
    }
    Status step(Poses pose, SolvedPoses solved) {
        return spc_world_step(handle(), pose.data, pose.count, pose.stride, solved.data,
                              solved.count, solved.stride);
    }
    Result<double> frame() const {
        return detail::fetch(0.0, [&](auto out) { return spc_world_get_frame(handle(), out); });
    }
    Result<Snapshot> snapshot() const {
        spc_snapshot saved = 0;
        const Status status = spc_snapshot_create(handle(), &saved);
        return {status, Snapshot(saved)};
    }
    Status restore(const Snapshot &saved) { return spc_world_restore(handle(), saved.handle()); }

    // Baking

    Status bake(Poses poses, SolvedPoses solved) {
        return bake(poses, solved, [](double) { return true; });
    }

    /// `progress(done)` returns false to cancel. If it throws, the bake stops and the exception
    /// comes out of this call, without passing through the library.
    template <class Progress>
    Status bake(Poses poses, SolvedPoses solved, Progress progress) {
        return detail::listen(progress, [&](spc_progress_fn relay, void *user) {
            return spc_world_bake(handle(), poses.data, poses.count, poses.stride, solved.data,
                                  solved.count, solved.stride, relay, user);
        });
    }

    Result<std::vector<double>> bake_keys(const Channels &channels, Poses poses, SolvedPoses solved) {
        return bake_keys(channels, poses, solved, [](double) { return true; });
    }

    /// Bakes, and gives `keys[(node * SPC_CURVES + curve) * range.keyed + frame]`.
    template <class Progress>
    Result<std::vector<double>> bake_keys(const Channels &channels, Poses poses, SolvedPoses solved,
                                          Progress progress) {
        const Result<spc_range> frames = range();
        if (!frames) return Status(frames);
        std::vector<double> keys(channels.nodes.size() * SPC_CURVES * std::size_t(frames->keyed));
        const Status status = detail::listen(progress, [&](spc_progress_fn relay, void *user) {
            return spc_world_bake_keys(handle(), channels.nodes.data(), channels.nodes.size(),
                                       channels.transforms.data(), channels.transforms.size(),
                                       poses.data, poses.count, poses.stride, solved.data,
                                       solved.count, solved.stride, keys.data(), keys.size(), relay,
                                       user);
        });
        if (!status) keys.clear();
        return {status, std::move(keys)};
    }

    /// What `reduce` kept for a node that takes sparse keys. With none, key every frame.
    Result<std::vector<spc_key>> sparse_keys(int32_t place) const {
        return detail::fetch_structs<spc_key>(
            [&](auto... out) { return spc_world_get_sparse_keys(handle(), place, out...); });
    }

    Result<spc_report> report() const {
        return detail::fetch(detail::sized<spc_report>(),
                             [&](auto out) { return spc_world_get_report(handle(), out); });
    }
    Result<std::vector<spc_chain_report>> chain_reports() const {
        return detail::fetch_structs<spc_chain_report>(
            [&](auto... out) { return spc_world_get_chain_reports(handle(), out...); });
    }
    Result<std::string> report_json() const {
        return detail::fetch_text(
            [&](auto... out) { return spc_world_get_report_json(handle(), out...); });
    }
    Result<std::vector<spc_outline_part>> outline(double at, Poses pose) const {
        return detail::fetch_structs<spc_outline_part>([&](auto... out) {
            return spc_world_get_outline(handle(), at, pose.data, pose.count, pose.stride, out...);
        });
    }
    Result<std::vector<spc_outline_part>> solved_outline(double at, Poses input, Poses pose) const {
        return detail::fetch_structs<spc_outline_part>([&](auto... out) {
            return spc_world_get_solved_outline(handle(), at, input.data, input.count, input.stride,
                                                pose.data, pose.count, pose.stride, out...);
        });
    }

private:
    template <class Call, class... Arguments>
    Result<Entry> add(spc_scope scope, Call call, Arguments... arguments) {
        std::int32_t index = SPC_NONE;
        const Status status = call(handle(), arguments..., &index);
        return {status, entry(scope, index)};
    }
};

}  // namespace SPRINGCHAIN_MODE
}  // namespace springchain

#undef SPRINGCHAIN_MODE

#endif  // SPRINGCHAIN_HPP
