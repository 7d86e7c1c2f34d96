# A thin front to CMake. Each target first installs the Debian packages that it lacks.
#   make        the programs and libraries, in build/
#   make run    the sandbox, or with no display, pictures of it
#   make test   every test
#   make web        the npm package, in build/
#   make web-demo   serves its demo
#   make web-bench  times it against three.js's own instancing
BUILD ?= build
CMAKE_FLAGS ?=
export CMAKE_GENERATOR ?= Ninja

configure = cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)

.PHONY: all run test web web-demo web-bench clean
.NOTPARALLEL:

all:
	@scripts/install-packages build
	$(configure)
	cmake --build $(BUILD) --target product

run: all
	@scripts/run-demo $(BUILD)

test:
	@scripts/install-packages build test
	$(configure)
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --parallel $$(getconf _NPROCESSORS_ONLN)

web:
	@scripts/make-web $(BUILD)

web-demo: web
	cd web && npx vite demo

web-bench: web
	@scripts/install-packages browser
	cd web && npx tsx bench/run.ts

clean:
	rm -rf $(BUILD) build-web web/dist web/src/generated
