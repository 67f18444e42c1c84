# docs/hardware.md describes these targets. `test` and `measure` compare with the sealane command,
# which the top directory's `make build` leaves. SEALANE names another.
.PHONY: measure test lint
.DELETE_ON_ERROR:
.SECONDARY:

BUILD = ../target/hardware$(if $(FLAT),-flat)
LIBERTY ?= /usr/share/qflow/tech/osu018/osu018_stdcells.lib
CORES = aether_core rocca_s_core
ROUND_aether_core = aether_f
ROUND_rocca_s_core = aes_round
SOURCES = $(addprefix rtl/,$(addsuffix .sv,$(1) $(ROUND_$(1)) aead_stream sbox_layer sbox))
SETTINGS = TOP=$* ROUND=$(if $(FLAT),,$(ROUND_$*)) SOURCES="$(call SOURCES,$*)" LIBERTY=$(LIBERTY) OUT=$(@D)

measure: $(foreach file,cycles.json timing.txt,$(CORES:%=$(BUILD)/%/$(file)))
	python3 sim/figures.py $(LIBERTY) $(BUILD)

# Always runs, since the library may have changed.
test:
	$(MAKE) --always-make $(CORES:%=$(BUILD)/%/cycles.json)

lint:
	$(foreach core,$(CORES),verilator --lint-only -Wall --top-module $(core) $(call SOURCES,$(core)) &&) true

.SECONDEXPANSION:
$(BUILD)/%/cycles.json: $$(call SOURCES,$$*) $(addprefix sim/,bench.py cores.py simulate.py test_cores.py)
	python3 sim/simulate.py $* $(@D) $(call SOURCES,$*)

$(BUILD)/%/netlist.v: $$(call SOURCES,$$*) synth/synthesize.tcl synth/abc.constr synth/abc.script $(LIBERTY)
	mkdir -p $(@D)
	$(SETTINGS) yosys -q -l $(@D)/yosys.log -c synth/synthesize.tcl

# OpenSTA exits with 0 after an error.
$(BUILD)/%/timing.txt: $(BUILD)/%/netlist.v synth/timing.tcl
	$(SETTINGS) sta -no_splash -exit synth/timing.tcl > $@ 2>&1
	! grep -E '^(Error|Warning)' $@
