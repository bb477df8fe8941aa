#include "longtau/cli.hpp"

int main(int argc, char** argv) { return longtau::run_cli(argc, argv); }
