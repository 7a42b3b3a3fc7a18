"""The CDK package, installed from its tarball and run on the local AWS."""
