# Windows on x86-64, built by clang-cl for Microsoft's ABI and run by wine. Debian's libwine-dev stands in for the
# Windows SDK, with its headers and import libraries of the Universal C Runtime.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER clang-cl-14)
set(CMAKE_LINKER lld-link-14)
set(CMAKE_AR llvm-lib-14)
set(CMAKE_RC_COMPILER llvm-rc-14)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

set(headers /usr/include/wine/wine)
set(libraries /usr/lib/x86_64-linux-gnu/wine/x86_64-windows)
set(CMAKE_C_FLAGS_INIT "/imsvc${headers}/msvcrt /imsvc${headers}/windows /D_UCRT /GS- /Zl")
set(CMAKE_C_STANDARD_LIBRARIES
  "${libraries}/libucrtbase.a ${libraries}/libwinecrt0.a ${libraries}/libkernel32.a ${libraries}/libntdll.a"
  CACHE STRING "Libraries that every program links")
set(CMAKE_EXE_LINKER_FLAGS_INIT /manifest:no)
set(CMAKE_SHARED_LINKER_FLAGS_INIT "/manifest:no /entry:DllMainCRTStartup")
set(CMAKE_TRY_COMPILE_CONFIGURATION Release)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
