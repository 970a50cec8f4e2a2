# make            builds build/faultsweep
# make demo       installs what is missing, builds, and runs a small sweep of each model
# make test       installs what is missing, builds, and runs the tests
# make sanitize   the tests under AddressSanitizer and UndefinedBehaviorSanitizer
# make lint       clang-format, clang-tidy, ruff and mypy; `make format` applies the formatters
# make install    installs the program and the library under PREFIX, /usr/local by default
# make deb        builds the Debian package
# make bundle     packs the program, its tests and its peers for an offline GPU node
# make gpu-report tests and times everything on a GPU, into gpu-report.json
# make fuzz       fuzzes each reader of files for SECONDS, 600 by default
# make compare    times faultsweep beside its PyTorch peers
# Add CUDA=OFF to leave out the GPU path, or CUDAARCHS=90 on the first build to compile for one card.

CUDA ?= ON
PREFIX ?= /usr/local
SECONDS ?= 600
READERS = table sweep record model
CONFIGURE = cmake -S . -G Ninja --log-level=WARNING -DFAULTSWEEP_CUDA=$(CUDA)
CTEST = ctest --output-on-failure --no-tests=error --parallel $(shell nproc) --test-dir
CPP_FILES = $(shell find kernels models baselines harness api include examples tests -regex '.*\.\(h\|cpp\|cu\|cuh\)')
PYTHON = build/python/bin

.PHONY: all demo test sanitize lint format install deb bundle gpu-report fuzz compare clean

all:
	$(CONFIGURE) -B build
	cmake --build build --target faultsweep

demo:
	scripts/install-packages build
	$(MAKE) --no-print-directory all
	build/faultsweep run demo_bearings
	build/faultsweep run demo_logs

test:
	scripts/install-packages build test
	$(CONFIGURE) -B build -DFAULTSWEEP_TESTS=ON
	cmake --build build
	$(CTEST) build

# The tests on the public tables would take many minutes here, and reach no other code.
sanitize:
	scripts/install-packages build test
	$(CONFIGURE) -B build/sanitize -DFAULTSWEEP_TESTS=ON -DFAULTSWEEP_SANITIZE=ON
	cmake --build build/sanitize
	$(CTEST) build/sanitize --exclude-regex PublicData

# clang-tidy cannot parse CUDA 13, so it reads the .cu sources as the emulator compiles them.
lint: $(PYTHON)/ruff
	scripts/install-packages build test lint
	@clang-format-19 --dry-run --Werror $(CPP_FILES)
	$(PYTHON)/ruff check
	$(PYTHON)/ruff format --check
	$(PYTHON)/mypy
	$(CONFIGURE) -B build/lint -DFAULTSWEEP_TESTS=ON -DFAULTSWEEP_CUDA=OFF -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
	cmake --build build/lint --target build_info
	run-clang-tidy-19 -quiet -p build/lint -config-file .clang-tidy

format: $(PYTHON)/ruff
	@clang-format-19 -i $(CPP_FILES)
	$(PYTHON)/ruff format

$(PYTHON)/ruff:
	scripts/install-packages lint
	python3 -m venv build/python
	$(PYTHON)/pip install --quiet ruff==0.17.8 mypy==2.5.0

install:
	$(CONFIGURE) -B build
	cmake --build build --target faultsweep library
	cmake --install build --prefix $(PREFIX)

deb:
	scripts/install-packages build package
	$(CONFIGURE) -B build
	cmake --build build --target faultsweep library
	cd build && cpack

build/tests/faultsweep_gpu_tests: FORCE
	scripts/install-packages build test package
	$(CONFIGURE) -B build -DFAULTSWEEP_TESTS=ON
	cmake --build build --target faultsweep faultsweep_gpu_tests
FORCE:

bundle: build/tests/faultsweep_gpu_tests
	scripts/bundle

gpu-report: build/tests/faultsweep_gpu_tests build/peers/installed
	build/peers/bin/python scripts/gpu_report.py $(ARGS)

# With -j the readers run side by side. A crash is left in build/fuzz/READER.
fuzz: $(READERS:%=fuzz-%)
fuzz-%: build/fuzz/tests/fuzz/faultsweep_fuzzer
	mkdir -p build/fuzz/$*
	cd build/fuzz/$* && FAULTSWEEP_READER=$* ../tests/fuzz/faultsweep_fuzzer -max_total_time=$(SECONDS) -timeout=60 \
	  -close_fd_mask=2 -verbosity=0 -print_final_stats=1 corpus

build/fuzz/tests/fuzz/faultsweep_fuzzer: FORCE
	scripts/install-packages build fuzz
	CXX=clang++-19 $(CONFIGURE) -B build/fuzz -DFAULTSWEEP_FUZZ=ON -DFAULTSWEEP_SANITIZE=ON
	cmake --build build/fuzz --target faultsweep_fuzzer

compare: build/peers/installed
	$(MAKE) --no-print-directory all
	build/peers/bin/python baselines/pytorch/compare.py $(ARGS)

build/peers/installed: baselines/pytorch/requirements.txt
	scripts/install-packages build peers
	python3 -m venv build/peers
	build/peers/bin/pip install --quiet -r $<
	touch $@

clean:
	rm -rf build
