// Reading and writing a unit test's data files.
#pragma once
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

inline bool ReadFile(const std::string& path, size_t& size, void* buffer, size_t capacity)
{
    std::ifstream file(path, std::ios::binary);
    file.read(static_cast<char*>(buffer), capacity);
    size = file.gcount();
    return size > 0 && file.peek() == EOF;
}

inline bool WriteFile(const std::string& path, const void* buffer, size_t size)
{
    return static_cast<bool>(std::ofstream(path, std::ios::binary).write(static_cast<const char*>(buffer), size));
}
