int f(int x, float y)
{
    break; // error: not in loop or switch
    case 1: x++; // error: not in a switch
    switch (y) { case 1: case 2:; } // error: requires expression of integer type
    switch (x) {
    case 1:
    case 2 - 1: // error: duplicate case value 1
    case x: // error: not an integer constant expression
    default:
    default: // error: multiple default labels
        continue; // error: not in loop
    }
    goto inside; // error: cannot jump into a statement expression
    x = ({ inside: 1; });
    return; // error: should return a value
}

void g(void) { return 1; } // error: should not return a value

void jumps_in_conditions(int x)
{
    for (;;)
        while (({ break; x; })); // error: compilers differ on which loop
    for (;; ({ continue; })); // error: compilers differ on which loop
    while (({ while (x) break; x; }));
}
