package token

// keywords are the first names of every table, in this order, from 1.
var keywords = [...]struct {
	text string
	kind Kind
}{
	{"auto", KwAuto},
	{"break", KwBreak},
	{"case", KwCase},
	{"char", KwChar},
	{"const", KwConst}, {"__const", KwConst}, {"__const__", KwConst},
	{"continue", KwContinue},
	{"default", KwDefault},
	{"do", KwDo},
	{"double", KwDouble},
	{"else", KwElse},
	{"enum", KwEnum},
	{"extern", KwExtern},
	{"float", KwFloat},
	{"for", KwFor},
	{"goto", KwGoto},
	{"if", KwIf},
	{"inline", KwInline}, {"__inline", KwInline}, {"__inline__", KwInline},
	{"int", KwInt},
	{"long", KwLong},
	{"register", KwRegister},
	{"restrict", KwRestrict}, {"__restrict", KwRestrict}, {"__restrict__", KwRestrict},
	{"return", KwReturn},
	{"short", KwShort},
	{"signed", KwSigned}, {"__signed", KwSigned}, {"__signed__", KwSigned},
	{"sizeof", KwSizeof},
	{"static", KwStatic},
	{"struct", KwStruct},
	{"switch", KwSwitch},
	{"typedef", KwTypedef},
	{"union", KwUnion},
	{"unsigned", KwUnsigned},
	{"void", KwVoid},
	{"volatile", KwVolatile}, {"__volatile", KwVolatile}, {"__volatile__", KwVolatile},
	{"while", KwWhile},
	{"bool", KwBool}, {"_Bool", KwBool},
	{"half", KwHalf},
	{"true", KwTrue},
	{"false", KwFalse},
	{"__kernel", KwKernel}, {"kernel", KwKernel},
	{"__global", KwGlobal}, {"global", KwGlobal},
	{"__local", KwLocal}, {"local", KwLocal},
	{"__constant", KwConstant}, {"constant", KwConstant},
	{"__private", KwPrivate}, {"private", KwPrivate},
	{"__generic", KwGeneric}, {"generic", KwGeneric},
	{"__read_only", KwReadOnly}, {"read_only", KwReadOnly},
	{"__write_only", KwWriteOnly}, {"write_only", KwWriteOnly},
	{"__read_write", KwReadWrite}, {"read_write", KwReadWrite},
	{"vec_step", KwVecStep},
	{"__attribute__", KwAttribute}, {"__attribute", KwAttribute},
	{"__typeof__", KwTypeof}, {"__typeof", KwTypeof}, {"typeof", KwTypeof},
	{"_Alignof", KwAlignof}, {"__alignof__", KwAlignof}, {"__alignof", KwAlignof},
	{"_Alignas", KwAlignas},
	{"_Static_assert", KwStaticAssert},
	{"_Generic", KwGenericSelection},
	{"_Noreturn", KwNoreturn},
	{"_Atomic", KwAtomic},
	{"__extension__", KwExtension},
	{"__asm__", KwAsm}, {"__asm", KwAsm}, {"asm", KwAsm},
}

// Kind returns the keyword that n spells, or Ident.
func (n Name) Kind() Kind {
	if n-1 < Name(len(keywords)) {
		return keywords[n-1].kind
	}
	return Ident
}
