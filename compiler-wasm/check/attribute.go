package check

import (
	"math"
	"strings"

	"clhost/compiler-wasm/ast"
	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/types"
)

// Attributes collects what __attribute__ has said about a declaration or a loop.
type Attributes struct {
	Align, Unroll uint32
	// VectorLanes and VectorBytes ask for a vector of the declared type.
	VectorLanes, VectorBytes uint32
	Packed                   bool
	Flags                    ast.SymbolFlags
	ast.KernelAttributes
}

// defaultAlign is what a bare aligned attribute means, as in clang.
const defaultAlign = 16

// AttributeName returns an attribute's name without its optional underscores.
func AttributeName(name string) string {
	if len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") {
		return name[2 : len(name)-2]
	}
	return name
}

// IsInertAttribute reports whether an attribute is known and changes nothing here.
func IsInertAttribute(name string) bool {
	switch name {
	case "const", "pure", "unused", "used", "noreturn", "nothrow", "nonnull", "returns_nonnull", "warn_unused_result", "format",
		"convergent", "noduplicate", "flatten", "hot", "cold", "leaf", "malloc", "may_alias", "visibility", "weak", "section",
		"fallthrough", "nosvm", "endian", "optnone", "nodebug", "annotate", "gnu_inline", "artificial", "assume_aligned", "align_value",
		"internal_linkage", "no_sanitize", "intel_reqd_workgroup_walk_order",
		"amdgpu_flat_work_group_size", "amdgpu_waves_per_eu", "amdgpu_num_sgpr", "amdgpu_num_vgpr":
		return true
	}
	return false
}

// AttributeArguments returns the least and most expressions that an attribute takes, if it has meaning here.
func AttributeArguments(name string) (least, most int, known bool) {
	switch name {
	case "packed", "overloadable", "always_inline", "noinline":
		return 0, 0, true
	case "aligned", "opencl_unroll_hint", "deprecated":
		return 0, 1, true
	case "ext_vector_type", "vector_size", "intel_reqd_sub_group_size", "vec_type_hint":
		return 1, 1, true
	case "reqd_work_group_size", "work_group_size_hint":
		return 3, 3, true
	}
	return 0, 0, false
}

// Attribute applies name(list) to a.
func (c *Checker) Attribute(a *Attributes, pos source.Pos, name string, mark int) {
	args := c.take(mark)
	if least, most, _ := AttributeArguments(name); len(args) < least || len(args) > most {
		c.fail(pos, "wrong number of arguments to attribute '"+name+"'")
		return
	}
	if name == "deprecated" {
		a.Flags |= ast.Deprecated
		return
	}
	var values [3]uint32
	for i, arg := range args {
		value, ok := c.Integer(arg, "argument of attribute '"+name+"'")
		if ok && (value <= 0 || value > math.MaxInt32) {
			c.fail(c.At(arg).Pos, "argument of attribute '"+name+"' must be a positive int")
		}
		if values[i] = uint32(value); !ok || value <= 0 {
			return
		}
	}
	switch name {
	case "packed":
		a.Packed = true
	case "overloadable":
		a.Flags |= ast.Overloadable
	case "always_inline":
		a.Flags |= ast.AlwaysInline
	case "noinline":
		a.Flags |= ast.NoInline
	case "aligned":
		c.align(a, pos, values[0])
	case "opencl_unroll_hint":
		if a.Unroll = values[0]; len(args) == 0 {
			a.Unroll = ast.UnrollAlways
		}
	case "ext_vector_type":
		a.VectorLanes = values[0]
	case "vector_size":
		a.VectorBytes = values[0]
	case "intel_reqd_sub_group_size":
		a.SubgroupSize = values[0]
	case "reqd_work_group_size":
		a.GroupSize = values
	case "work_group_size_hint":
		a.GroupSizeHint = values
	}
}

func (c *Checker) align(a *Attributes, pos source.Pos, align uint32) {
	switch {
	case align == 0:
		a.Align = max(a.Align, defaultAlign)
	case align&(align-1) != 0:
		c.fail(pos, "requested alignment is not a power of 2")
	case align > types.MaxAlign:
		c.fail(pos, "requested alignment exceeds the limit of "+itoa(types.MaxAlign)+" bytes")
	default:
		a.Align = max(a.Align, align)
	}
}

// VectorHint applies vec_type_hint(t) to a.
func (c *Checker) VectorHint(a *Attributes, pos source.Pos, t types.Type) {
	if t.IsArithmetic() && t.Kind() != types.Bool {
		a.VectorHint = t.Plain() &^ types.Atomic
	} else if t != 0 {
		c.fail(pos, "invalid attribute argument "+c.quote(t)+": expected a vector or a vectorizable scalar type")
	}
}

// Vectorised returns t as the vector that a's attributes ask for, if they do.
func (c *Checker) Vectorised(pos source.Pos, t types.Type, a *Attributes) types.Type {
	if a.VectorLanes == 0 && a.VectorBytes == 0 || t == 0 {
		return t
	}
	lanes := int64(max(a.VectorLanes, a.VectorBytes/max(1, t.Kind().Size())))
	a.VectorLanes, a.VectorBytes = 0, 0
	if !t.IsNumber() || t.Kind() == types.Bool || !validLanes(lanes) {
		c.fail(pos, "there is no vector of "+itoa(lanes)+" elements of type "+c.quote(t))
		return 0
	}
	return types.Arithmetic(t.Kind(), int(lanes)) | t.Qualifiers()
}
