package opt

import "clhost/compiler-wasm/ir"

func (o *Optimizer) isUnfolded() bool { return o.unfolded }

// refold folds and numbers values in place, for code whose blocks are final.
func (o *Optimizer) refold() {
	f, b := o.f, &o.builder
	o.unfolded, o.swept = false, false
	o.cfg.Sort(f)
	b.Start(f, o.rules())
	for _, block := range o.cfg.Order {
		o.values = append(o.values[:0], f.Blocks[block].Insts...)
		f.Blocks[block].Insts = f.Blocks[block].Insts[:0]
		b.Enter(block)
		for _, v := range o.values {
			resolveArgs(f, v)
			in := f.Insts[v]
			if !in.Op.Is(ir.Pure) {
				f.Blocks[block].Insts = append(f.Blocks[block].Insts, v)
				continue
			}
			b.Loc = in.Loc
			if w := b.pure(&in, v); w != v {
				f.Replace(v, w)
			}
		}
	}
	for _, block := range o.cfg.Order {
		for _, phi := range f.Phis(block) {
			resolveArgs(f, phi)
		}
	}
}

func resolveArgs(f *ir.Func, v ir.Value) {
	args := f.Args(v)
	for i, arg := range args {
		args[i] = f.Resolve(arg)
	}
}
