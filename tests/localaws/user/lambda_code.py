"""Lambda's layers and functions, which cannot be made from a zip that is not in S3."""

from typing import ClassVar

from localaws.cloud import Cloud
from localaws.errors import AwsError
from localaws.stack.native.inert import Inert
from localaws.stack.resource import Resource
from localaws.user.s3 import S3


class CodeFromS3(Inert):
    PROPERTIES: ClassVar = {"AWS::Lambda::Function": "Code", "AWS::Lambda::LayerVersion": "Content"}

    def __init__(self, cloud: Cloud, s3: S3) -> None:
        super().__init__(cloud)
        self._s3 = s3

    def make(self, resource: Resource) -> None:
        self._read_code(resource)
        super().make(resource)

    def change(self, resource: Resource, old: Resource) -> None:
        self._read_code(resource)
        super().change(resource, old)

    def _read_code(self, resource: Resource) -> None:
        code = resource.properties[self.PROPERTIES[resource.type]]
        if "S3Key" in code and code["S3Key"] not in self._s3.buckets.get(code["S3Bucket"], {}):
            message = "Error occurred while GetObject. S3 Error Code: NoSuchKey."
            raise AwsError("InvalidParameterValueException", message)
