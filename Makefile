# make            builds build/faultsweep
# make demo       installs what is missing, builds, and runs a small sweep of each model
# make test       installs what is missing, builds, and runs the tests
# make sanitize   the tests under AddressSanitizer and UndefinedBehaviorSanitizer
# make lint       clang-format, clang-tidy, ruff and mypy; `make format` applies the formatters
# make compare    times faultsweep beside its PyTorch peers
# Add CUDA=OFF to leave out the GPU path, or CUDAARCHS=90 on the first build to compile for one card.

CUDA ?= ON
CONFIGURE = cmake -S . -G Ninja --log-level=WARNING -DFAULTSWEEP_CUDA=$(CUDA)
CTEST = ctest --output-on-failure --no-tests=error --parallel $(shell nproc) --test-dir
CPP_FILES = $(shell find kernels models baselines harness tests -regex '.*\.\(h\|cpp\|cu\|cuh\)')
PYTHON = build/python/bin

.PHONY: all demo test sanitize lint format compare clean

all:
	$(CONFIGURE) -B build
	cmake --build build --target faultsweep

demo:
	scripts/install-packages build
	$(MAKE) --no-print-directory all
	build/faultsweep run sweeps/demo_bearings.json
	build/faultsweep run sweeps/demo_logs.json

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
