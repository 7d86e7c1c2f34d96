// Marks the functions that the shared libraries export.
#ifndef EPIPHYTE_EXPORT_H
#define EPIPHYTE_EXPORT_H

#if defined(_WIN32) && defined(EPI_BUILDING_SHARED)
#define EPI_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define EPI_API __attribute__((visibility("default")))
#else
#define EPI_API
#endif

#endif
