"""CloudFormation's writes, S3 and STS, as boto3 meets them. The packaging tests bring the AWS CLI."""

import json

import boto3
import pytest
from botocore.exceptions import ClientError

from localaws.account import RELEASED_EXAMPLES, SURROUNDINGS
from localaws.gateway import Gateway
from localaws.user import UserEndpoint

FARGATE = (RELEASED_EXAMPLES / "fargate.yaml").read_text()
QUEUE = json.dumps(
    {
        "Parameters": {
            "Label": {"Type": "String", "Default": "none", "AllowedPattern": "[a-z]+"},
            "Secret": {"Type": "String", "Default": "sesame", "NoEcho": True},
        },
        "Resources": {"Queue": {"Type": "AWS::SQS::Queue"}},
    }
)


@pytest.fixture
def user(make_aws):
    with UserEndpoint(make_aws()) as endpoint:
        yield endpoint


def client(user, service):
    keys = Gateway.administrator
    session = boto3.Session(keys.access_key, keys.secret_key, region_name=user.aws.cloud.region)
    return session.client(service, endpoint_url=user.url)


def parameters(**values):
    return [{"ParameterKey": name, "ParameterValue": value} for name, value in values.items()]


def described(cloudformation, name):
    return cloudformation.describe_stacks(StackName=name)["Stacks"][0]


def test_an_example_lives_and_ends_through_the_api(user):
    cloudformation = client(user, "cloudformation")
    shop = {"StackName": "shop", "Capabilities": ["CAPABILITY_IAM"]}
    with pytest.raises(ClientError, match="Requires capabilities"):
        cloudformation.create_stack(StackName="shop", TemplateBody=FARGATE)
    stack_id = cloudformation.create_stack(
        **shop, TemplateBody=FARGATE, Parameters=parameters(**SURROUNDINGS, Image="web:1")
    )["StackId"]
    assert described(cloudformation, "shop")["StackStatus"] == "CREATE_COMPLETE"

    user.seconds_per_poll = 1
    cloudformation.update_stack(
        **shop, UsePreviousTemplate=True, Parameters=parameters(**SURROUNDINGS, Image="web:2")
    )
    assert described(cloudformation, "shop")["StackStatus"] == "UPDATE_IN_PROGRESS"
    user.seconds_per_poll = 3600
    assert described(cloudformation, "shop")["StackStatus"] == "UPDATE_COMPLETE"
    listener = user.aws.cloudformation.stack(stack_id).ref("ProductionListener")
    assert user.aws.cloud.serving(listener) == {"shop-web:2"}

    cloudformation.delete_stack(StackName="shop")
    assert described(cloudformation, stack_id)["StackStatus"] == "DELETE_COMPLETE"
    cloudformation.delete_stack(StackName="shop")
    assert not user.aws.cloud.leftovers()


def test_a_change_set_does_nothing_until_it_is_executed_once(user):
    cloudformation = client(user, "cloudformation")
    first = {"StackName": "queue", "ChangeSetName": "first"}
    with pytest.raises(ClientError, match="must match pattern"):
        cloudformation.create_change_set(
            **first, ChangeSetType="CREATE", TemplateBody=QUEUE, Parameters=parameters(Label="1")
        )
    cloudformation.create_change_set(
        **first, ChangeSetType="CREATE", TemplateBody=QUEUE, Parameters=parameters(Label="one")
    )
    assert described(cloudformation, "queue")["StackStatus"] == "REVIEW_IN_PROGRESS"
    cloudformation.execute_change_set(**first)
    assert described(cloudformation, "queue")["Parameters"] == parameters(Label="one", Secret="****")
    with pytest.raises(ClientError, match="InvalidChangeSetStatus"):
        cloudformation.execute_change_set(**first)
    with pytest.raises(ClientError, match="already exists"):
        cloudformation.create_stack(StackName="queue", TemplateBody=QUEUE)

    second = {"StackName": "queue", "ChangeSetName": "second"}
    kept = [{"ParameterKey": "Label", "UsePreviousValue": True}]
    cloudformation.create_change_set(**second, TemplateBody=QUEUE, Parameters=kept)
    assert "didn't contain changes" in cloudformation.describe_change_set(**second)["StatusReason"]
    cloudformation.update_stack(StackName="queue", TemplateBody=QUEUE)
    assert described(cloudformation, "queue")["Parameters"] == parameters(Label="none", Secret="****")


def test_a_layer_needs_its_zip_and_a_bucket_must_be_empty_to_go(user):
    assert client(user, "sts").get_caller_identity()["Account"] == user.aws.cloud.account
    user.aws.provider.update(LayerKey="newer.zip")
    assert "NoSuchKey" in user.aws.provider.reason("Layer")

    s3 = client(user, "s3")
    s3.create_bucket(Bucket="artifacts")
    s3.put_object(Bucket="artifacts", Key="a/b.zip", Body=b"zip")
    assert [each["Key"] for each in s3.list_objects_v2(Bucket="artifacts")["Contents"]] == ["a/b.zip"]
    with pytest.raises(ClientError, match="BucketNotEmpty"):
        s3.delete_bucket(Bucket="artifacts")
    s3.delete_object(Bucket="artifacts", Key="a/b.zip")
    s3.delete_bucket(Bucket="artifacts")
    assert user.s3.buckets == {}
