# Uploads the zips and deploys templates/provider.yaml.

need_aws_cli() {
    have aws && return
    need_python_packages
    need_python_tools
    PATH=$PATH:$PYTHON_TOOLS/bin
}

# Older CLIs ignore AWS_ENDPOINT_URL, and would go to the real AWS instead.
aws_cli() {
    aws ${AWS_ENDPOINT_URL:+--endpoint-url "$AWS_ENDPOINT_URL"} "$@"
}

# An upgrade keeps the stack's architecture.
deployed_arch() {
    local reply
    if ! reply=$(aws_cli cloudformation describe-stacks --stack-name "$1" --output text \
        --query "Stacks[0].Parameters[?ParameterKey=='Architecture'].ParameterValue" 2>&1); then
        [[ $reply == *"does not exist"* ]] || die "the stack $1 cannot be read: $reply"
    fi
    grep -x arm64 <<<"$reply" || echo x86_64
}

# CloudFormation publishes a new layer only for a new key, so the key follows the content.
key_of() {
    echo "cfn-bluegreen/$(sha256sum "$1" | cut -c 1-16)/$(basename "$1")"
}

# upload ZIP BUCKET
upload() {
    say "Uploading $1"
    aws_cli s3 cp --only-show-errors "$1" "s3://$2/$(key_of "$1")"
}

# deploy_provider STACK BUCKET ARCH PARAMETER... Parameters that are left out keep their values.
deploy_provider() {
    local stack=$1 bucket=$2 arch=$3 layer
    layer=$(layer_zip "$arch")
    upload "$layer" "$bucket"
    upload "$FUNCTION_ZIP" "$bucket"

    say "Deploying the stack $stack"
    aws_cli cloudformation deploy --stack-name "$stack" --template-file templates/provider.yaml \
        --capabilities CAPABILITY_IAM --no-fail-on-empty-changeset --parameter-overrides \
        "CodeBucket=$bucket" "LayerKey=$(key_of "$layer")" "FunctionKey=$(key_of "$FUNCTION_ZIP")" \
        "Architecture=$arch" "${@:4}"
    say "Done. In your templates, write ServiceToken: !ImportValue $stack-ServiceToken"
}

command_deploy() {
    local bucket="" arch="" stack=cfn-bluegreen parameters=()
    while (($#)); do
        case $1 in
        --bucket) bucket=$(value_of "$@"); shift ;;
        --arch) arch=$(value_of "$@"); shift ;;
        --stack) stack=$(value_of "$@"); shift ;;
        # The CLI would ignore a misspelt parameter.
        AllowSurge=* | LogRetentionDays=* | PassRoleArns=*) parameters+=("$1") ;;
        [!-]*=*) misuse "the parameters are AllowSurge, LogRetentionDays and PassRoleArns, not '${1%%=*}'" ;;
        *) misuse "unknown argument '$1'" ;;
        esac
        shift
    done
    [[ $bucket != */* ]] || misuse "--bucket takes a bucket's name, not '$bucket'"
    [[ $stack =~ ^[A-Za-z][A-Za-z0-9-]{0,63}$ ]] ||
        misuse "--stack also names the function, so it takes up to 64 letters, digits and hyphens, not '$stack'"
    [[ -z $arch ]] || check_arch "$arch"
    [[ -n $bucket ]] || misuse "deploy needs --bucket NAME, an S3 bucket in the region that you deploy to"

    need_aws_cli
    arch=${arch:-$(deployed_arch "$stack")}
    need_layer_packages "$arch"
    build_layer "$arch"
    deploy_provider "$stack" "$bucket" "$arch" "${parameters[@]}"
}
