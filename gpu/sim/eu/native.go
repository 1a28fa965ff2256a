package eu

type (
	native  struct{}
	variant struct{}
	window  struct{}
)

func variantOf(*Dispatch) variant                     { return variant{} }
func (k *kernel) translated(*Config, variant) *native { _ = k.natives; return nil }
func (w *worker) runNative(t *thread)                 { w.interpret(t) }
func (w *worker) openWindow(*op)                      {}
