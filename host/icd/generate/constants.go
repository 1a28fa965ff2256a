package main

import (
	"fmt"
	"strings"
)

// constantsFile keeps the specification's spelling, less the CL_ prefix. Negative
// values are error codes, except for the build statuses.
func constantsFile(a *api) string {
	var codes, names, rest strings.Builder
	for _, c := range a.constants {
		name := strings.TrimPrefix(c.name, "CL_")
		name = strings.ToUpper(name[:1]) + name[1:]
		if c.value[0] != '-' || name == "BUILD_NONE" || name == "BUILD_ERROR" || name == "BUILD_IN_PROGRESS" {
			fmt.Fprintf(&rest, "%s = %s\n", name, c.value)
			continue
		}
		fmt.Fprintf(&codes, "%s Error = %s\n", name, c.value)
		fmt.Fprintf(&names, "case %s: return %q\n", name, c.name)
	}
	return banner + "package cl\n\nimport \"strconv\"\n\n" +
		"// The error codes.\nconst (\n" + codes.String() + ")\n\n" +
		"// The enumerations and bit fields.\nconst (\n" + rest.String() + ")\n\n" +
		"// Error returns the code's name in the specification.\nfunc (e Error) Error() string {\nswitch e {\n" +
		names.String() + "}\nreturn \"OpenCL error \" + strconv.Itoa(int(e))\n}\n"
}
