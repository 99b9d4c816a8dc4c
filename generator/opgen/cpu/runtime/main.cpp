// The runtime is a shared library, so that operators and examples can link to it. This starts it.
extern "C" int opgen_main();

int main() { return opgen_main(); }
