#!/bin/sh
# Installs or upgrades the provider from the release bundle that this file is part of.
# It needs a POSIX shell and the AWS CLI, and nothing else.
set -eu

bundle=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
template=$bundle/templates/provider.yaml
newline='
'
# Lists are kept in strings, one item to a line, and an item may hold a wildcard.
IFS=$newline
set -f

show_help() {
    cat <<END
Usage: ./install.sh --bucket NAME [OPTION ...] [Parameter=Value ...]

Uploads the provider and deploys its stack. An upgrade keeps whatever you leave out.

  --bucket NAME     An S3 bucket of yours, in the region that you install in
  --arch ARCH       x86_64 (the default) or arm64
  --stack NAME      The stack's name (default cfn-bluegreen)
  --region NAME     As for the AWS CLI, whose settings and environment variables apply too
  --profile NAME    Likewise
  --downgrade       Replace a provider that is newer than this bundle
  --check-options   Only check the arguments
  --print-arch      Only print the architecture that would be installed

Parameters: $(parameter_list)
They are described in templates/provider.yaml and docs/installing.md.
END
}

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf 'install.sh: %s\n' "$*" >&2
    exit 1
}

misuse() {
    printf 'install.sh: %s. See ./install.sh --help\n' "$*" >&2
    exit 2
}

# matches TEXT PATTERN
matches() {
    LC_ALL=C expr "x$1" : "x$2\$" >/dev/null
}

# ---- The arguments

# The template's parameters, without those that this script sets.
parameter_names() {
    sed -n '/^Parameters:/,/^[A-Z]/s/^  \([A-Za-z0-9]*\):.*/\1/p' "$template" |
        grep -v -x -e CodeBucket -e LayerKey -e FunctionKey -e Architecture
}

parameter_list() {
    parameter_names | paste -s -d , - | sed 's/,/, /g'
}

# check_roles NAME=VALUE. IAM would refuse a placeholder or a bare name only minutes into the deployment.
check_roles() {
    case $newline$parameters in
    *"$newline${1%%=*}="*) misuse "give ${1%%=*} once, with commas between the roles" ;;
    esac
    case $(printf '%s\n' "${1#*=}" | tr -s ' ') in
    *[!,\ ]" arn:"*) misuse "${1%%=*} takes commas between the roles" ;;
    esac
    for role in $(printf '%s\n' "${1#*=}" | tr , '\n' | tr ' ' '\n'); do
        case $role in
        arn:*:iam::*[A-Za-z]*:role/*) misuse "put your account's number in '$role'" ;;
        arn:* | '*') ;;
        *) misuse "${1%%=*} takes ARNs, such as arn:aws:iam::111122223333:role/shop-*, not '$role'" ;;
        esac
    done
}

# add_parameter NAME=VALUE. The CLI would ignore a misspelt name.
add_parameter() {
    case $1 in
    Architecture=*) misuse "the architecture is set with --arch" ;;
    *"$newline"*) misuse "the value of ${1%%=*} has a line break" ;;
    PassRoleArns=* | TaskRoleArns=*) check_roles "$1" ;;
    Name=*) name=${1#*=} has_name=true ;;
    esac
    parameter_names | grep -q -x -F -e "${1%%=*}" || misuse "the parameters are $(parameter_list), not '${1%%=*}'"
    parameters=$parameters$1$newline
}

# set_option OPTION VALUE
set_option() {
    case $1 in
    --bucket) bucket=$2 ;;
    --arch) arch=$2 ;;
    --stack) stack=$2 ;;
    --region) region=$2 ;;
    --profile) profile=$2 ;;
    *) misuse "unknown argument '$1'" ;;
    esac
    matches "$2" '[^-].*' || misuse "$1 needs a value"
}

read_arguments() {
    action=install bucket='' arch='' stack=cfn-bluegreen profile='' parameters='' name='' has_name=false
    region=${AWS_REGION:-} may_downgrade=false
    while [ $# -gt 0 ]; do
        case $1 in
        -h | --help) show_help; exit ;;
        --check-options | --print-arch) action=${1#--} ;;
        --downgrade) may_downgrade=true ;;
        --*=*) set_option "${1%%=*}" "${1#*=}" ;;
        -*) set_option "$1" "${2:-}"; shift ;;
        *=*) add_parameter "$1" ;;
        *) misuse "unknown argument '$1'" ;;
        esac
        shift
    done
}

check_arguments() {
    matches "$bucket" '[A-Za-z0-9._-]*' || misuse "--bucket takes a bucket's name, not '$bucket'"
    matches "$stack" '[A-Za-z][A-Za-z0-9-]\{0,127\}' ||
        misuse "--stack takes a letter and then letters, digits and hyphens, not '$stack'"
    matches "$name" '[A-Za-z0-9-]\{0,64\}' || misuse "Name takes up to 64 letters, digits and hyphens, not '$name'"
    case $arch in
    '' | x86_64 | arm64) ;;
    *) misuse "--arch is x86_64 or arm64, not '$arch'" ;;
    esac
    [ -n "$bucket" ] || misuse "--bucket NAME is needed: an S3 bucket in the region that you install in"
}

# ---- The stack as it is

# Version 1 of the CLI ignores AWS_REGION, and older releases ignore AWS_ENDPOINT_URL. Both would go elsewhere.
aws_cli() {
    AWS_PAGER='' aws ${AWS_ENDPOINT_URL:+"--endpoint-url=$AWS_ENDPOINT_URL"} ${region:+"--region=$region"} \
        ${profile:+"--profile=$profile"} "$@"
}

# Sets `facts` to lines such as "Parameter.Architecture=arm64", or to nothing if there is no such stack.
read_stack() {
    command -v aws >/dev/null || die "the AWS CLI is needed, and there is no 'aws' on the PATH"
    query="Stacks[0].[join('', ['Status=', StackStatus]),
        Parameters[].join('', ['Parameter.', ParameterKey, '=', ParameterValue || '']),
        Outputs[].join('', ['Output.', OutputKey, '=', OutputValue]),
        Tags[].join('', ['Tag.', Key, '=', Value])][]"
    if facts=$(aws_cli cloudformation describe-stacks --stack-name "$stack" --output text --query "$query" 2>&1); then
        facts=$(printf '%s\n' "$facts" | tr '\t' '\n')
        return
    fi
    case $facts in
    *"Stack with id $stack does not exist"*) facts='' ;;
    *) die "the stack $stack cannot be read: ${facts#"$newline"}" ;;
    esac
}

# fact PREFIX prints the rest of each line that begins so.
fact() {
    printf '%s\n' "$facts" | sed -n "s/^$1//p"
}

# A stack in review is one whose first change set was never executed.
stack_exists() {
    [ -n "$facts" ] && [ "$(fact Status=)" != REVIEW_IN_PROGRESS ]
}

check_is_upgradable() {
    # CloudFormation would replace any stack's template with ours, and delete its resources.
    [ -n "$(fact Parameter.LayerKey=)" ] ||
        die "the stack $stack exists and is not a cfn-bluegreen provider. Choose another name with --stack"
    [ "$(fact Status=)" != ROLLBACK_COMPLETE ] ||
        die "the stack $stack is left from an install that failed. Delete it, then install again:
  aws cloudformation delete-stack --stack-name $stack
  aws cloudformation wait stack-delete-complete --stack-name $stack"
    [ "$name" = "$installed_name" ] ||
        die "Name cannot change from $installed_name to $name: it is part of the service token, which a
resource keeps for life. To have a provider named $name too, give it a stack of its own with --stack"
}

# Fills in what the arguments leave out, from the stack and then from the defaults.
complete_arguments() {
    installed_name=$(fact Parameter.Name=)
    installed_name=${installed_name:-$stack}
    $has_name || name=$installed_name
    name=${name:-$stack}
    arch=${arch:-$(fact Parameter.Architecture=)}
    arch=${arch:-x86_64}
    [ ${#name} -le 64 ] || misuse "the function's name, $name, is over 64 characters: add Name=SHORTER"
}

# ---- Installing

digest_of() {
    sed -n "s|  $1\$||p" "$bundle/SHA256SUMS"
}

# POSIX has no SHA-256. Linux has the first of these tools and macOS the second; without both, the list is trusted.
check_digest() {
    found=$({ sha256sum || shasum -a 256; } 2>/dev/null <"$bundle/$1") || return 0
    [ "${found%% *}" = "$(digest_of "$1")" ] || die "$1 does not match SHA256SUMS. Unpack the bundle again"
}

# CloudFormation publishes a new layer only for a new key, so the key follows the content.
key_of() {
    echo "cfn-bluegreen/$(digest_of "$1" | cut -c 1-16)/${1##*/}"
}

upload() {
    say "Uploading $1"
    aws_cli s3 cp --only-show-errors "$bundle/$1" "s3://$bucket/$(key_of "$1")" ||
        die "$1 could not be uploaded to the bucket $bucket. The stack is unchanged"
}

# The CLI only says that the stack failed. Events come newest first, back to where the operation began.
print_failures() {
    aws_cli cloudformation describe-stack-events --stack-name "$stack" --max-items 100 --output text \
        --query 'StackEvents[].[ResourceStatus, LogicalResourceId, ResourceStatusReason]' 2>/dev/null |
        awk -F '\t' '$3 == "User Initiated" { exit } $1 ~ /FAILED|ROLLBACK_IN/ && $3 != "None" { print "  " $2 ": " $3 }'
}

deploy_stack() {
    # The CLI keeps the parameters that are left out, but sends an empty list of tags.
    tags=$(fact Tag.)
    # shellcheck disable=SC2086 # the lists are split into their lines
    aws_cli cloudformation deploy --stack-name "$stack" --template-file "$template" \
        --capabilities CAPABILITY_IAM --no-fail-on-empty-changeset ${tags:+--tags} $tags --parameter-overrides \
        "CodeBucket=$bucket" "LayerKey=$(key_of "$layer")" "FunctionKey=$(key_of "$function_zip")" \
        "Architecture=$arch" $parameters && return
    failures=$(print_failures)
    die "the stack $stack was not deployed.${failures:+ Its latest failures:$newline$failures}"
}

# With two bundles unpacked side by side, it is easy to be in the older one.
check_is_no_downgrade() {
    installed=$(fact Output.Version=)
    newest=$(printf '%s\n' "$installed" "$version" | sort -t . -k 1,1nr -k 2,2nr -k 3,3nr | sed -n 1p)
    [ "$newest" = "$version" ] || $may_downgrade ||
        die "the stack $stack has version $installed, and this bundle is the older $version. If you mean that, add --downgrade"
}

install_provider() {
    layer=lambda/cfn-bluegreen-$arch.zip function_zip=lambda/cfn-bluegreen-function.zip
    for file in SHA256SUMS VERSION "$layer" "$function_zip"; do
        [ -f "$bundle/$file" ] ||
            die "$bundle has no $file, so it is not a whole release bundle. In a checkout, run ./build.sh deploy"
    done
    version=$(cat "$bundle/VERSION")
    check_is_no_downgrade
    check_digest "$layer"
    check_digest "$function_zip"
    upload "$layer"
    upload "$function_zip"

    say "Deploying cfn-bluegreen $version for $arch as the stack $stack"
    deploy_stack
    say "Done. In your templates, write ServiceToken: !ImportValue $name-ServiceToken"
}

read_arguments "$@"
check_arguments
[ "$action" != check-options ] || exit 0

read_stack
complete_arguments
if stack_exists; then check_is_upgradable; fi
if [ "$action" = print-arch ]; then echo "$arch"; else install_provider; fi
