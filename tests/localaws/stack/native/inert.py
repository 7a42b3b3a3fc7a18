"""Types that no model stands behind. They only have an id and attributes that look right."""

from localaws.stack.native.base import NativeType
from localaws.stack.native.schemas import schema_of
from localaws.stack.resource import Resource

ARNS = {
    "AWS::CloudWatch::Alarm": "arn:{partition}:cloudwatch:{region}:{account}:alarm:{name}",
    "AWS::CodeBuild::Project": "arn:{partition}:codebuild:{region}:{account}:project/{name}",
    "AWS::ECR::Repository": "arn:{partition}:ecr:{region}:{account}:repository/{name}",
    "AWS::Events::Rule": "arn:{partition}:events:{region}:{account}:rule/{name}",
    "AWS::IAM::InstanceProfile": "arn:{partition}:iam::{account}:instance-profile/{name}",
    "AWS::IAM::ManagedPolicy": "arn:{partition}:iam::{account}:policy/{name}",
    "AWS::IAM::Role": "arn:{partition}:iam::{account}:role/{name}",
    "AWS::Lambda::Function": "arn:{partition}:lambda:{region}:{account}:function:{name}",
    "AWS::Lambda::LayerVersion": "arn:{partition}:lambda:{region}:{account}:layer:{name}:1",
    "AWS::Logs::LogGroup": "arn:{partition}:logs:{region}:{account}:log-group:{name}:*",
    "AWS::S3::Bucket": "arn:{partition}:s3:::{name}",
}
ANY_ARN = "arn:{partition}:{service}:{region}:{account}:{name}"
ID_PREFIXES = {
    "AWS::EC2::Instance": "i",
    "AWS::EC2::LaunchTemplate": "lt",
    "AWS::EC2::SecurityGroup": "sg",
    "AWS::EC2::Subnet": "subnet",
    "AWS::EC2::VPC": "vpc",
}


class Inert(NativeType):
    def make(self, resource: Resource) -> None:
        schema = schema_of(resource.type)
        name = self._name(resource)
        arn = ARNS.get(resource.type, ANY_ARN).format(
            partition=self.cloud.partition,
            service=resource.type.split("::")[1].lower(),
            region=self.cloud.region,
            account=self.cloud.account,
            name=name,
        )
        resource.physical_id = arn if schema.identifier.endswith("Arn") else name
        resource.attributes = {each: self._attribute(each, name, arn) for each in schema.attributes}

    def change(self, resource: Resource, old: Resource) -> None:
        if version := old.attributes.get("LatestVersionNumber"):
            resource.attributes = {**old.attributes, "LatestVersionNumber": str(int(version) + 1)}

    def remove(self, resource: Resource) -> None:
        pass

    def _name(self, resource: Resource) -> str:
        if resource.type in ID_PREFIXES:
            return f"{ID_PREFIXES[resource.type]}-{self.cloud.new_id(17)}"
        identifier = schema_of(resource.type).identifier
        given = resource.properties.get(identifier) if identifier.endswith("Name") else None
        return str(given or resource.invent_name(63))

    def _attribute(self, attribute: str, name: str, arn: str) -> str:
        if attribute.lower().endswith("arn"):
            return arn
        if attribute == "RepositoryUri":
            return f"{self.cloud.account}.dkr.ecr.{self.cloud.region}.amazonaws.com/{name.lower()}"
        return "1" if attribute.endswith(("Version", "VersionNumber")) else name
