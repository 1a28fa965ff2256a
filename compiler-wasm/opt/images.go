package opt

import "clhost/compiler-wasm/ir"

// checkImages refuses a kernel that picks an image or sampler as it runs, since a message names them in its descriptor.
func (o *Optimizer) checkImages() {
	f := o.f
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			op := f.Insts[v].Op
			if op < ir.OpSample || op > ir.OpSamplerBits {
				continue
			}
			for _, handle := range f.Args(v)[:1+truth(op == ir.OpSample)] {
				if op := f.Insts[handle].Op; op != ir.OpArg && op != ir.OpConst {
					o.fail("an image or sampler is chosen at run time")
				}
			}
		}
	}
}
