#pragma once
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

#include "support/files.hpp"

namespace convfuzz {

/// A large file, of which only what is looked at is read.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& file)
      : region_(boost::interprocess::file_mapping(file.c_str(), boost::interprocess::read_only),
                boost::interprocess::read_only) {}
  std::string_view bytes() const { return {static_cast<const char*>(region_.get_address()), region_.get_size()}; }

 private:
  boost::interprocess::mapped_region region_;
};

}  // namespace convfuzz
