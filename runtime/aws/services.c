#include "aws/services.h"

static const struct service services[] = {
    [AWS_AUTOSCALING] = {"autoscaling", PROTOCOL_QUERY, "2011-01-01", "AWS_ENDPOINT_URL_AUTO_SCALING",
                         "NextToken", "NextToken", true},
    [AWS_CLOUDFORMATION] = {"cloudformation", PROTOCOL_QUERY, "2010-05-15", "AWS_ENDPOINT_URL_CLOUDFORMATION",
                            "NextToken", "NextToken", true},
    [AWS_CODEDEPLOY] = {"codedeploy", PROTOCOL_JSON, "CodeDeploy_20141006", "AWS_ENDPOINT_URL_CODEDEPLOY",
                        "nextToken", "nextToken", false},
    [AWS_ECS] = {"ecs", PROTOCOL_JSON, "AmazonEC2ContainerServiceV20141113", "AWS_ENDPOINT_URL_ECS",
                 "nextToken", "nextToken", false},
    [AWS_ELB] = {"elasticloadbalancing", PROTOCOL_QUERY, "2015-12-01",
                 "AWS_ENDPOINT_URL_ELASTIC_LOAD_BALANCING_V2", "Marker", "NextMarker", true},
    [AWS_LAMBDA] = {"lambda", PROTOCOL_REST, "2015-03-31", "AWS_ENDPOINT_URL_LAMBDA", "Marker", "NextMarker",
                    false},
    [AWS_SNS] = {"sns", PROTOCOL_QUERY, "2010-03-31", "AWS_ENDPOINT_URL_SNS", "NextToken", "NextToken", true},
};

const struct service *service_of(enum aws_service service)
{
    return &services[service];
}
