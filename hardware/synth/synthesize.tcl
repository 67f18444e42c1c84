# Yosys script. The Makefile sets TOP, ROUND, SOURCES, LIBERTY and OUT.
yosys -import
read_liberty -lib $env(LIBERTY)
read_verilog -defer -sv {*}$env(SOURCES)

# Flattening comes late, so that the S-box is elaborated only once. If ROUND names a module, that is
# mapped once, as one flat block, and then repeated.
synth -top $env(TOP) -noabc -nordff
if {$env(ROUND) ne ""} {setattr -mod -set keep_hierarchy 1 $env(ROUND)}
flatten
hierarchy -top $env(TOP)
dfflibmap -liberty $env(LIBERTY)
abc -liberty $env(LIBERTY) -constr synth/abc.constr -script synth/abc.script
splitnets
opt_clean -purge
check -assert
write_verilog -noattr -noexpr $env(OUT)/netlist.v

setattr -mod -unset keep_hierarchy
flatten
write_blif -gates -conn -impltf $env(OUT)/netlist.blif
