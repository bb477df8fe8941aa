#include "models/data_file.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>

#include "core/memory.hpp"
#include "formats/input.hpp"
#include "longtau/error.hpp"
#include "table/labels.hpp"
#include "table/sheet.hpp"

namespace longtau {
namespace {

using Samples = std::vector<table::SplitPart>;

std::string name_of(const std::string& path) { return path == "-" ? "standard input" : path; }

/// A pipe can be read only once, but a sweep may want several of its columns, so it is copied to a nameless file.
std::string spooled(const std::string& path) {
  static std::map<std::string, std::string> copies;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (const auto found = copies.find(path); found != copies.end()) return found->second;
  std::FILE* const source = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  std::FILE* const copy = source != nullptr ? std::tmpfile() : nullptr;
  std::vector<char> piece(1 << 16);
  bool good = copy != nullptr;
  while (good && std::feof(source) == 0) {
    const std::size_t size = std::fread(piece.data(), 1, piece.size(), source);
    good = std::ferror(source) == 0 && std::fwrite(piece.data(), 1, size, copy) == size;
  }
  good = good && std::fflush(copy) == 0;
  const std::string cause = std::strerror(errno);
  if (source != nullptr && source != stdin) std::fclose(source);
  if (!good) throw Failure(fmt::format("cannot copy {} to a temporary file: {}", name_of(path), cause));
  return copies[path] = fmt::format("/dev/fd/{}", fileno(copy));
}

struct stat status_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  return status;
}

std::string readable_path(const std::string& path) {
  if (path == "-" || path == "/dev/stdin" || S_ISFIFO(status_of(path).st_mode)) return spooled(path);
  if (!S_ISREG(status_of(path).st_mode)) throw InputError(fmt::format("cannot read {}: it is not a file", path));
  return path;
}

/// Of the file as it is now, and of all in the request but what a Sheet leaves open.
std::string table_key(const std::string& path, const table::Request& request) {
  std::string key =
      fmt::format("{:?} {} {:?} {:?} {:?} {} {} {} {}-{} {:?}", path, formats::version_of(path), request.time,
                  request.split, request.group, static_cast<int>(request.decimal), static_cast<int>(request.order),
                  static_cast<int>(request.direction), request.lines.first, request.lines.last,
                  fmt::to_string(fmt::join(request.missing, "\n")));
  for (const auto& [column, value] : request.where) key += fmt::format(" {:?}", column);
  return key;
}

/// Holds on to the latest objects. The last one stays however large it is, since it is about to be used.
class Recent {
 public:
  explicit Recent(double budget) : budget_(budget) {}

  void keep(std::shared_ptr<const void> object, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    bytes_ += bytes;
    kept_.emplace_back(std::move(object), bytes);
    for (; static_cast<double>(bytes_) > budget_ && kept_.size() > 1; kept_.pop_front()) bytes_ -= kept_.front().second;
  }

 private:
  double budget_;
  std::mutex mutex_;
  std::deque<std::pair<std::shared_ptr<const void>, std::size_t>> kept_;
  std::size_t bytes_ = 0;
};

/// A table that several requests may share. The first reads only its own columns, since most are the only one.
class SharedTable {
 public:
  std::shared_ptr<const table::Sheet> sheet_for(const void* asker, const std::string& path, table::Request request,
                                                Recent& recent) {
    const std::lock_guard lock(mutex_);
    if (first_asker_ == nullptr) first_asker_ = asker;
    std::shared_ptr<const table::Sheet> sheet = sheet_.lock();
    if (sheet || asker == first_asker_ || refused_) return sheet;
    request.second.clear();
    request.whole = true;
    try {
      sheet_ = sheet = std::make_shared<const table::Sheet>(formats::read_columns(path, path, request));
      recent.keep(sheet, sheet->bytes());
    } catch (const InputError&) {
      refused_ = true;  // each request will read for itself, and meet only what concerns it
    }
    return sheet;
  }

 private:
  std::mutex mutex_;
  const void* first_asker_ = nullptr;
  bool refused_ = false;
  std::weak_ptr<const table::Sheet> sheet_;
};

}  // namespace

/// It lives in the cache, and bounds its samples by itself, so that what is known of a file outlasts them.
struct DataFile::Store {
  mutable std::mutex mutex;  // for these three; no file is parsed while it is held
  mutable std::weak_ptr<formats::OpenFiles> open_files;
  mutable std::unordered_map<std::string, std::shared_ptr<Entry>> entries;
  mutable std::unordered_map<std::string, SharedTable> tables;
  mutable Recent single{128 << 20};
  /// What many points read, in no fixed order, is costly to let go.
  mutable Recent shared{memory_limit() / 4};

  Store() = default;
  Store(Store&& /*empty*/) noexcept {}
  static std::size_t bytes() { return 0; }
};

struct DataFile::Entry {
  std::string given_path;
  std::string path;
  table::Request request;
  table::Content content{};
  SharedTable* table = nullptr;

  std::mutex mutex;  // for all below
  std::vector<Problem> problems;
  std::vector<Part> parts;
  std::size_t longest = 0;
  std::unordered_map<std::string, std::size_t> by_label;
  std::weak_ptr<const Samples> samples;

  table::Columns read_columns(const Store& store) const {
    if (!request.column.empty() && !request.events && !request.trace) {
      const auto sheet = table->sheet_for(this, path, request, store.shared);
      if (auto columns = sheet ? sheet->columns_for(request) : std::nullopt) return std::move(*columns);
    }
    std::unique_lock lock(store.mutex);
    const std::shared_ptr<formats::OpenFiles> kept = store.open_files.lock();
    lock.unlock();
    return formats::read_columns(path, name_of(given_path), request, kept.get());
  }

  std::shared_ptr<const Samples> read(const Store& store) {
    table::Columns columns = read_columns(store);
    columns.reading.unix_time = request.unix_time;
    auto read = std::make_shared<Samples>(
        table::arrange_parts(std::move(columns), content, request.missing, name_of(given_path)));
    std::size_t bytes = 0;
    for (table::SplitPart& part : *read) {
      // Room was reserved generously, which costs nothing only while it is in pages of its own.
      if (part.recording.bytes() < 1 << 20) part.recording.first.shrink_to_fit();
      bytes += part.recording.bytes();
    }
    const bool many = !request.split.empty() || !read->front().recording.ends.empty();
    (many ? store.shared : store.single).keep(read, bytes);
    return read;
  }

  void learn(const Store& store) {
    const std::shared_ptr<const Samples> all = read(store);
    for (const auto& [label, recording, problem] : *all) {
      if (!parts.empty() && recording.facts.length > parts[longest].facts.length) longest = parts.size();
      by_label[label] = parts.size();
      parts.push_back({label, problem, recording.facts, recording.hash()});
    }
    for (std::size_t i = 0; i < parts.size(); ++i) by_label.emplace(table::canonical(parts[i].label), i);
    samples = all;
  }
};

DataFile::DataFile(const std::string& path, const table::Request& request, table::Content content, const Cache& cache)
    : DataFile(cache.get<Store>("", [] { return Store(); }), path, request, content) {}

DataFile::DataFile(std::shared_ptr<const Store> store, const std::string& path, const table::Request& request,
                   table::Content content)
    : store_(std::move(store)) {
  const std::string readable = readable_path(path);
  const std::string table = table_key(readable, request);
  std::string key = fmt::format("{} {:?} {:?} {} {} {}", table, request.column, request.second,
                                static_cast<int>(content), request.unix_time, request.trace);
  for (const auto& [column, value] : request.where) key += fmt::format(" {:?}", value);
  {
    const std::lock_guard lock(store_->mutex);
    std::shared_ptr<Entry>& entry = store_->entries[key];
    if (!entry) entry.reset(new Entry{path, readable, request, content, &store_->tables[table]});
    entry_ = entry;
  }

  const std::lock_guard lock(entry_->mutex);
  try {
    if (entry_->parts.empty() && entry_->problems.empty()) entry_->learn(*store_);
  } catch (const InputError& error) {
    entry_->problems = error.problems();
  }
  if (!entry_->problems.empty()) throw InputError(entry_->problems);
}

std::shared_ptr<const void> DataFile::keep_open(const Cache& cache) {
  const auto store = cache.get<Store>("", [] { return Store(); });
  const std::lock_guard lock(store->mutex);
  std::shared_ptr<formats::OpenFiles> files = store->open_files.lock();
  if (!files) store->open_files = files = std::make_shared<formats::OpenFiles>();
  return files;
}

const std::vector<DataFile::Part>& DataFile::parts() const { return entry_->parts; }

const DataFile::Part& DataFile::longest() const { return entry_->parts[entry_->longest]; }

const DataFile::Part* DataFile::find(const std::string& label) const {
  auto found = entry_->by_label.find(label);
  if (found == entry_->by_label.end()) found = entry_->by_label.find(table::canonical(label));
  return found == entry_->by_label.end() ? nullptr : &entry_->parts[found->second];
}

std::shared_ptr<const table::Recording> DataFile::recording(const Part& part) const {
  const std::lock_guard lock(entry_->mutex);
  std::shared_ptr<const Samples> samples = entry_->samples.lock();
  if (!samples) {
    const std::string changed = name_of(entry_->given_path) + " changed during the run";
    try {
      samples = entry_->read(*store_);
    } catch (const InputError& error) {
      throw Failure(changed + ": " + error.what());
    }
    const auto hash_of = [](const table::SplitPart& read) { return read.recording.hash(); };
    if (!std::ranges::equal(*samples, parts(), {}, hash_of, &Part::hash)) throw Failure(changed);
    entry_->samples = samples;
  }
  return {samples, &(*samples)[static_cast<std::size_t>(&part - parts().data())].recording};
}

std::string DataFile::locate(const Part& part, std::uint64_t sample) const {
  table::Request request = entry_->request;
  request.trace = true;
  try {
    const DataFile traced(store_, entry_->given_path, request, entry_->content);
    const Part* const same = traced.find(part.label);
    if (same != nullptr && same->facts.traced && sample < same->facts.length) {
      const double line = traced.recording(*same)->first[sample];
      if (line > 0) return fmt::format("the row on line {} of {}", line, name_of(entry_->given_path));
    }
  } catch (const InputError&) {
    return fmt::format("sample {} of a file that has changed", sample + 1);
  }
  return fmt::format("sample {} of {}", sample + 1, part.facts.source);
}

}  // namespace longtau
