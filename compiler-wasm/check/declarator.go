package check

import (
	"clhost/compiler-wasm/ast"
	"clhost/compiler-wasm/check/builtin"
	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/token"
	"clhost/compiler-wasm/types"
)

// Declaration is one declarator together with the specifiers before it.
type Declaration struct {
	Name token.Name
	Pos  source.Pos
	Type types.Type
	// Storage is typedef, static, extern, auto, register, or zero.
	Storage        token.Kind
	Inline, Kernel bool
	Spelled        ast.Spelling
	// Params are those of the function that is declared, if its declarator lists them.
	Params []ast.Param
	Attributes
}

func (c *Checker) defaultSpace() types.Space {
	if c.has(builtin.GenericSpace) {
		return types.Generic
	}
	return types.Private
}

// Qualify adds qualifiers, an address space and an access qualifier to t.
func (c *Checker) Qualify(pos source.Pos, t, qualifiers types.Type, access types.Access) types.Type {
	if t.Kind() == types.Invalid {
		return 0
	}
	if space := qualifiers.Space(); space != types.NoSpace {
		if t.Space() != types.NoSpace && t.Space() != space {
			c.fail(pos, "multiple address spaces specified for type")
		}
		t = t.In(types.NoSpace)
	}
	if qualifiers&types.Restrict != 0 && t.Kind() != types.Pointer {
		c.fail(pos, "restrict requires a pointer ("+c.quote(t)+" is invalid)")
	}
	if qualifiers&types.Atomic != 0 && (!t.IsNumber() || t.Kind().Size() < 4) {
		c.fail(pos, "there is no atomic form of "+c.quote(t))
		return 0
	}
	switch {
	case access == types.NoAccess:
	case t.Kind() != types.Image:
		c.fail(pos, "access qualifier can only be used for an image type")
	case t.Access() != types.NoAccess && t.Access() != access:
		c.fail(pos, "multiple access qualifiers")
	case access == types.ReadWrite && !c.has(builtin.ReadWriteImages):
		c.fail(pos, "access qualifier 'read_write' needs -cl-std=CL2.0 or CL3.0 and a device with read-write images")
	default:
		t = types.ImageType(t.Shape(), access) | t.Qualifiers()
	}
	if t.Kind() == types.Double && !c.has(builtin.Float64) {
		c.fail(pos, "use of type "+c.quote(t.Plain())+" requires cl_khr_fp64, which this device lacks")
	}
	return t | qualifiers
}

// derived guards the limits on types, given one just built.
func (c *Checker) derived(pos source.Pos, t types.Type) types.Type {
	switch {
	case c.Types.Overflowed:
		c.log.Fatal(pos, "program exceeds the limit of "+itoa(types.MaxTypes)+" distinct types")
	case c.Types.Depth(t) > types.MaxDepth:
		c.log.Fatal(pos, "type exceeds the nesting limit of "+itoa(types.MaxDepth))
	case c.Types.Size(t) > types.MaxSize:
		return c.tooLarge(pos)
	default:
		return t
	}
	return 0
}

func (c *Checker) tooLarge(pos source.Pos) types.Type {
	c.fail(pos, "type exceeds the size limit of "+itoa(int64(types.MaxSize))+" bytes")
	return 0
}

// PointerTo checks a pointer declarator.
func (c *Checker) PointerTo(pos source.Pos, target types.Type) types.Type {
	switch target.Kind() {
	case types.Invalid:
		return 0
	case types.Function:
		c.fail(pos, "pointers to functions are not allowed")
		return 0
	case types.Image, types.Sampler:
		c.fail(pos, "pointer to type "+c.quote(target)+" is invalid in OpenCL")
		return 0
	}
	if target.Space() == types.NoSpace {
		target = target.In(c.defaultSpace())
	}
	return c.derived(pos, c.Types.PointerTo(target))
}

// ArrayOf checks an array declarator. Without sized, the brackets were empty.
func (c *Checker) ArrayOf(pos source.Pos, element types.Type, size ast.ID, sized bool) types.Type {
	length := int64(types.Unsized)
	if sized {
		size = c.value(size)
		switch n := c.At(size); {
		case size == ast.None:
			return 0
		case !n.Type.IsScalarInteger():
			c.fail(n.Pos, "size of array has non-integer type "+c.quote(n.Type.Plain()))
			return 0
		case n.Kind != ast.Const:
			c.fail(n.Pos, "variable length arrays are not supported in OpenCL")
			return 0
		case int64(n.Bits()) < 0:
			c.fail(n.Pos, "array has a negative size")
			return 0
		default:
			length = int64(n.Bits())
		}
	}
	return c.arrayOf(pos, element, length)
}

func (c *Checker) arrayOf(pos source.Pos, element types.Type, length int64) types.Type {
	switch k := element.Kind(); {
	case k == types.Invalid:
	case k == types.Image || k == types.Sampler || k == types.Function:
		c.fail(pos, "array of "+c.quote(element)+" is invalid in OpenCL")
	case !c.Types.IsComplete(element):
		c.fail(pos, "array has incomplete element type "+c.quote(element))
	case length > int64(types.MaxSize/max(1, c.Types.Size(element))):
		return c.tooLarge(pos)
	default:
		return c.derived(pos, c.Types.ArrayOf(element, length))
	}
	return 0
}

// maxParams is SPIR-V's limit, less one for a result that is returned through memory.
const maxParams = 254

// FunctionOf checks a function declarator.
func (c *Checker) FunctionOf(pos source.Pos, result types.Type, params []ast.Param, variadic bool) types.Type {
	switch k := result.Kind(); {
	case k == types.Invalid:
		return 0
	case k == types.Array || k == types.Function || k == types.Image || k == types.Sampler:
		c.fail(pos, "function cannot return "+c.quote(result))
		return 0
	case result.Space() > types.Private:
		c.fail(pos, "return value cannot be qualified with an address space")
	case len(params) > maxParams:
		c.fail(pos, "function exceeds the limit of "+itoa(maxParams)+" parameters")
	}
	c.paramTypes = c.paramTypes[:0]
	for i := range params {
		c.paramTypes = append(c.paramTypes, params[i].Type.Plain())
	}
	return c.derived(pos, c.Types.FunctionOf(result.Plain(), c.paramTypes, variadic))
}

// Parameter checks the declaration of a parameter.
func (c *Checker) Parameter(d *Declaration) ast.Param {
	t := d.Type
	switch k := t.Kind(); {
	case k == types.Array:
		t = c.PointerTo(d.Pos, c.Types.Element(t))
	case k == types.Function:
		t = c.PointerTo(d.Pos, t)
	case k == types.Void:
		t = 0
		c.fail(d.Pos, "parameter may not have type 'void'")
	case k == types.Image:
		t = types.ImageType(t.Shape(), max(t.Access(), types.ReadOnly))
	case t.Space() > types.Private:
		c.fail(d.Pos, "parameter may not be qualified with an address space")
	}
	if d.Storage != 0 && d.Storage != token.KwRegister {
		c.fail(d.Pos, "invalid storage class specifier in function declarator")
	}
	if t.Kind() != types.Invalid {
		t = t.In(types.Private)
	}
	return ast.Param{Name: d.Name, Pos: d.Pos, Type: t, Spelled: d.Spelled}
}

// Typedef declares a name for a type.
func (c *Checker) Typedef(d *Declaration) {
	t := d.Type
	if d.Align != 0 && t != 0 {
		t = t.Aligned(d.Align)
	}
	if previous := c.Symbol(c.inThisScope(ordinary, d.Name)); previous.Kind == ast.Typedef && previous.Type != 0 {
		if previous.Type != t && t != 0 {
			c.conflict(d.Pos, "typedef redefinition with different types ("+c.quote(t)+" vs "+c.quote(previous.Type)+")", previous)
		}
		return
	}
	if t.Kind() == types.Record && c.Types.Struct(t).Name == token.NoName {
		c.Types.Struct(t).Name = d.Name
	}
	c.declare(ast.Typedef, d.Name, d.Pos, t)
}

// StaticAssert checks _Static_assert.
func (c *Checker) StaticAssert(pos source.Pos, condition, message ast.ID) {
	if value, ok := c.Integer(condition, "static assertion expression"); ok && value == 0 {
		c.fail(pos, "static assertion failed: "+c.TextOf(message))
	}
}
