package zebin

import "strconv"

// infoVersion is the version of .ze_info that Intel's driver 22.43 reads in full.
const infoVersion = "1.15"

// infoWriter writes the small part of YAML that .ze_info uses.
type infoWriter struct {
	text   []byte
	indent int
	// startsItem makes the next key the first of a list item.
	startsItem bool
}

func (w *infoWriter) key(name string) {
	const spaces = "            "
	w.text = append(w.text, spaces[:w.indent]...)
	if w.startsItem {
		w.text[len(w.text)-2] = '-'
		w.startsItem = false
	}
	w.text = append(append(w.text, name...), ':')
}

// open starts a mapping or a list, which close ends.
func (w *infoWriter) open(name string) {
	w.key(name)
	w.text = append(w.text, '\n')
	w.indent += 4
}

func (w *infoWriter) close() { w.indent -= 4 }

// list writes n items, and nothing for none: Intel's parser rejects an empty list.
func (w *infoWriter) list(name string, n int, item func(i int)) {
	if n == 0 {
		return
	}
	w.open(name)
	for i := range n {
		w.startsItem = true
		item(i)
	}
	w.close()
}

// word writes one of the format's own words, if there is one.
func (w *infoWriter) word(name, value string) {
	if value != "" {
		w.key(name)
		w.text = append(append(append(w.text, ' '), value...), '\n')
	}
}

// quoted writes text from the user's program, so that it cannot be read as structure.
func (w *infoWriter) quoted(name, value string) {
	if value == "" {
		return
	}
	const hex = "0123456789abcdef"
	w.key(name)
	w.text = append(w.text, ' ', '"')
	for _, c := range []byte(value) {
		if c < ' ' || c == '"' || c == '\\' || c == 0x7f {
			w.text = append(w.text, '\\', 'x', hex[c>>4], hex[c&15])
		} else {
			w.text = append(w.text, c)
		}
	}
	w.text = append(w.text, '"', '\n')
}

func (w *infoWriter) number(name string, value uint32) {
	w.key(name)
	w.text = append(strconv.AppendUint(append(w.text, ' '), uint64(value), 10), '\n')
}

func (w *infoWriter) nonzero(name string, value uint32) {
	if value != 0 {
		w.number(name, value)
	}
}

func (w *infoWriter) flag(name string, value bool) {
	if value {
		w.word(name, "true")
	}
}

func (w *infoWriter) triple(name string, v [3]uint32) {
	if v != [3]uint32{} {
		w.word(name, "[ "+decimal(v[0])+", "+decimal(v[1])+", "+decimal(v[2])+" ]")
	}
}

func decimal(n uint32) string { return strconv.FormatUint(uint64(n), 10) }

func writeInfo(p *Program) []byte {
	w := infoWriter{text: append(make([]byte, 0, 4096*len(p.Kernels)), "---\nversion: '"+infoVersion+"'\n"...)}
	w.list("kernels", len(p.Kernels), func(i int) { w.kernel(&p.Kernels[i]) })
	w.list("kernels_misc_info", len(p.Kernels), func(i int) { w.argInfo(&p.Kernels[i]) })
	return append(w.text, "...\n"...)
}

func (w *infoWriter) kernel(k *Kernel) {
	w.quoted("name", k.Name)
	if a := &k.Attributes; *a != (Attributes{}) {
		w.open("user_attributes")
		w.nonzero("intel_reqd_sub_group_size", a.ReqdSubGroupSize)
		w.triple("reqd_work_group_size", a.ReqdWorkGroupSize)
		w.word("vec_type_hint", a.VecTypeHint)
		w.triple("work_group_size_hint", a.WorkGroupSizeHint)
		w.close()
	}
	w.executionEnv(&k.Env)
	w.list("payload_arguments", len(k.Payload), func(i int) { w.payloadArg(&k.Payload[i]) })
	w.list("per_thread_payload_arguments", len(k.PerThread), func(i int) {
		w.word("arg_type", string(k.PerThread[i].Type))
		w.number("offset", k.PerThread[i].Offset)
		w.number("size", k.PerThread[i].Size)
	})
	w.list("binding_table_indices", len(k.BindingTable), func(i int) {
		w.number("bti_value", k.BindingTable[i].Slot)
		w.number("arg_index", k.BindingTable[i].Index)
	})
	w.list("per_thread_memory_buffers", len(k.Memory), func(i int) {
		w.word("type", k.Memory[i].Type)
		w.word("usage", k.Memory[i].Usage)
		w.number("size", k.Memory[i].Size)
		w.flag("is_simt_thread", k.Memory[i].PerLane)
	})
	w.list("inline_samplers", len(k.InlineSamplers), func(i int) {
		w.number("sampler_index", k.InlineSamplers[i].Index)
		w.word("addrmode", string(k.InlineSamplers[i].Addressing))
		w.word("filtermode", string(k.InlineSamplers[i].Filter))
		w.flag("normalized", k.InlineSamplers[i].Normalized)
	})
}

func (w *infoWriter) executionEnv(e *ExecutionEnv) {
	w.open("execution_env")
	w.nonzero("barrier_count", e.Barriers)
	w.flag("disable_mid_thread_preemption", e.DisableMidThreadPreemption)
	w.number("grf_count", e.Registers)
	w.flag("has_4gb_buffers", e.Has4GBBuffers)
	w.flag("clhost_prefers_patches", e.PrefersPatches)
	w.flag("has_fence_for_image_access", e.HasFenceForImageAccess)
	w.flag("has_global_atomics", e.HasGlobalAtomics)
	w.flag("has_no_stateless_write", e.HasNoStatelessWrite)
	w.flag("has_stack_calls", e.HasStackCalls)
	w.nonzero("required_sub_group_size", e.RequiredSubGroupSize)
	w.triple("required_work_group_size", e.RequiredWorkGroupSize)
	w.number("simd_size", e.SIMD)
	w.nonzero("slm_size", e.LocalBytes)
	w.flag("subgroup_independent_forward_progress", e.IndependentForwardProgress)
	w.close()
}

func (w *infoWriter) payloadArg(a *PayloadArg) {
	w.word("arg_type", string(a.Type))
	w.number("offset", a.Offset)
	w.number("size", a.Size)
	if a.Type.OfArgument() {
		w.number("arg_index", a.Index)
	}
	if a.Type == ByValue {
		w.number("source_offset", a.SourceOffset)
	}
	w.word("addrmode", string(a.Mode))
	w.word("addrspace", string(a.Space))
	w.word("access_type", string(a.Access))
	w.nonzero("slm_alignment", a.LocalAlignment)
	w.word("image_type", string(a.ImageType))
	if a.Space == Sampler {
		w.number("sampler_index", a.SamplerIndex)
		w.word("sampler_type", "texture")
	}
}

// NoQualifier stands in the file for an empty qualifier of ArgInfo.
const NoQualifier = "NONE"

func (w *infoWriter) argInfo(k *Kernel) {
	qualifier := func(name, value string) {
		if value == "" {
			value = NoQualifier
		}
		w.quoted(name, value)
	}
	w.quoted("name", k.Name)
	w.list("args_info", len(k.Args), func(i int) {
		a := &k.Args[i]
		w.number("index", uint32(i))
		w.quoted("name", a.Name)
		w.word("address_qualifier", a.AddressQualifier)
		qualifier("access_qualifier", a.AccessQualifier)
		w.quoted("type_name", a.TypeName+";"+decimal(a.Size))
		qualifier("type_qualifiers", a.TypeQualifiers)
	})
}
