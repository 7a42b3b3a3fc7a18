"""The packaged binary at and past its limits, for the tests here and for `./build.sh bench --scale`."""
