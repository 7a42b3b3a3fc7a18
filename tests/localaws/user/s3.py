"""As much of S3 as it takes to make a bucket, fill it, empty it and remove it. Addresses are path-style."""

import hashlib
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

from localaws.errors import AwsError, BadRequest
from localaws.gateway import Request, Response


class S3:
    def __init__(self, region: str) -> None:
        self.buckets: dict[str, dict[str, bytes]] = {}
        """Each bucket's objects, by key."""
        self._region = region

    def serve(self, request: Request) -> Response:
        try:
            return self._route(request)
        except BadRequest:
            raise
        except AwsError as error:
            return _xml(error.status, "Error", _fields(Code=error.code, Message=error.message))

    def _route(self, request: Request) -> Response:
        bucket, _, key = unquote(request.path[1:]).partition("/")
        query = dict(parse_qsl(urlsplit(request.target).query, keep_blank_values=True))
        match request.method, "object" if key else "bucket", bool(query):
            case "PUT", "bucket", False:
                return self._create_bucket(bucket, request.body)
            case "DELETE", "bucket", False:
                return self._delete_bucket(bucket)
            case "GET", "bucket", True if query.get("list-type") == "2":
                return self._list_objects(bucket, query.get("prefix", ""))
            case "PUT", "object", False:
                self._objects(bucket)[key] = request.body
                return Response(200, headers={"ETag": f'"{hashlib.md5(request.body).hexdigest()}"'})
            case "DELETE", "object", False:
                self._objects(bucket).pop(key, None)
                return Response(204)
        raise BadRequest("NotImplemented", f"No model of S3's {request.method} {request.target}", 501)

    def _objects(self, bucket: str) -> dict[str, bytes]:
        if bucket not in self.buckets:
            raise AwsError("NoSuchBucket", "The specified bucket does not exist", 404)
        return self.buckets[bucket]

    def _create_bucket(self, bucket: str, configuration: bytes) -> Response:
        # us-east-1 alone takes no location, and lets its owner create a bucket twice.
        is_first_region = self._region == "us-east-1"
        if is_first_region == (f">{self._region}<".encode() in configuration):
            raise AwsError("IllegalLocationConstraintException", "The location does not fit the region")
        if bucket in self.buckets and not is_first_region:
            raise AwsError("BucketAlreadyOwnedByYou", "You already own this bucket", 409)
        self.buckets.setdefault(bucket, {})
        return Response(200, headers={"Location": f"/{bucket}"})

    def _delete_bucket(self, bucket: str) -> Response:
        if self._objects(bucket):
            raise AwsError("BucketNotEmpty", "The bucket you tried to delete is not empty", 409)
        del self.buckets[bucket]
        return Response(204)

    def _list_objects(self, bucket: str, prefix: str) -> Response:
        contents = [
            f"<Contents>{_fields(Key=key, Size=len(body), LastModified='2000-01-01T00:00:00Z')}</Contents>"
            for key, body in sorted(self._objects(bucket).items())
            if key.startswith(prefix)
        ]
        summary = _fields(Name=bucket, KeyCount=len(contents), IsTruncated="false")
        return _xml(200, "ListBucketResult", summary + "".join(contents))


def _fields(**fields: object) -> str:
    return "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in fields.items())


def _xml(status: int, root: str, content: str) -> Response:
    return Response(status, f"<{root}>{content}</{root}>".encode(), {"Content-Type": "application/xml"})
