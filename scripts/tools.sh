# The tools in .tools/: from conda-forge when micromamba or conda is here, else from PyPI.

PYTHON_TOOLS=$PWD/.tools/python
TERRAFORM_TOOLS=$PWD/.tools/terraform

conda_program() {
    command -v micromamba || command -v conda
}

# An environment that was installed to the end stays the kind that it was made as.
uses_conda() {
    if [[ -f $PYTHON_TOOLS/installed.txt ]]; then
        [[ -d $PYTHON_TOOLS/conda-meta ]]
    else
        conda_program >/dev/null
    fi
}

# The tools themselves run on any system. Without apt, what their installer lacks is for the user to add.
need_python_packages() {
    have apt-get || return 0
    if uses_conda; then need_packages ca-certificates; else need_packages ca-certificates python3-venv; fi
}

# install_from_conda FOLDER LIST
install_from_conda() {
    local conda verb=create
    conda=$(conda_program) || die "$1 comes from conda-forge, so micromamba or conda must be on the PATH"
    if [[ -d $1/conda-meta ]]; then verb=install; fi
    quietly "$conda" "$verb" --yes --prefix "$1" --override-channels --channel conda-forge --file "$2"
}

# install_from_pypi FOLDER LIST
install_from_pypi() {
    quietly python3 -m venv "$1"
    quietly "$1/bin/python" -m pip install --requirement "$2"
}

# need_tools conda|pypi FOLDER LIST. A copy of the list records a finished install.
need_tools() {
    cmp -s "$3" "$2/installed.txt" && return
    say "Installing the tools of $3 in ${2#"$PWD"/}"
    [[ -f $2/installed.txt ]] || rm -rf "$2" # What a failed attempt left may be of the other kind.
    "install_from_$1" "$2" "$3"
    cp "$3" "$2/installed.txt"
}

need_python_tools() {
    local source=pypi
    if uses_conda; then source=conda; fi
    need_tools "$source" "$PYTHON_TOOLS" "scripts/tools/python-$source.txt"
}

need_terraform_tools() {
    need_tools conda "$TERRAFORM_TOOLS" scripts/tools/terraform-conda.txt
}

# run_harness TOOL ARGUMENT... runs a Python tool with tests/ on its path, and with none of the user's AWS
# settings, so that nothing it starts can act on a real account.
run_harness() (
    unset "${!AWS_@}"
    export AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=testing AWS_SECRET_ACCESS_KEY=testing
    export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null
    PYTHONPATH=$PWD/tests exec "$PYTHON_TOOLS/bin/$1" "${@:2}"
)
