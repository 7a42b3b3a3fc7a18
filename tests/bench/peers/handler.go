// A deployment group's Create in Go with the AWS SDK v2: the same calls and the same answer as the layer's.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/codedeploy"
	deploytypes "github.com/aws/aws-sdk-go-v2/service/codedeploy/types"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	ecstypes "github.com/aws/aws-sdk-go-v2/service/ecs/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

// CloudFormation sends numbers and booleans as text.
type groupProperties struct {
	ApplicationName                  string
	ServiceRoleArn                   string
	DeploymentConfigName             string
	ECSServices                      []deploytypes.ECSService
	LoadBalancerInfo                 *deploytypes.LoadBalancerInfo
	BlueGreenDeploymentConfiguration struct {
		TerminateBlueInstancesOnDeploymentSuccess struct {
			Action                       deploytypes.InstanceAction
			TerminationWaitTimeInMinutes int32 `json:",string"`
		}
	}
	AutoRollbackConfiguration struct {
		Enabled bool `json:",string"`
		Events  []deploytypes.AutoRollbackEvent
	}
}

type request struct {
	StackId            string
	RequestId          string
	LogicalResourceId  string
	ResponseURL        string
	ResourceProperties groupProperties
}

type provider struct {
	http           aws.HTTPClient
	cloudformation *cloudformation.Client
	codedeploy     *codedeploy.Client
	ecs            *ecs.Client
	elb            *elb.Client
}

var background = context.Background()

// Any error ends the process, and with it the benchmark.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(holds bool, complaint string) {
	if !holds {
		panic(complaint)
	}
}

func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:12]
}

// Debian 12's SDK is older than AWS_ENDPOINT_URL_<SERVICE>.
func endpointOf(service, region string, _ ...any) (aws.Endpoint, error) {
	variable := "AWS_ENDPOINT_URL_" + strings.ToUpper(strings.ReplaceAll(service, " ", "_"))
	check(os.Getenv(variable) != "", variable+" is not set")
	return aws.Endpoint{URL: os.Getenv(variable), SigningRegion: region}, nil
}

// As in the other peers, the SDK finds the region, the credentials and AWS_CA_BUNDLE by itself.
func newProvider() provider {
	endpoints := config.WithEndpointResolverWithOptions(aws.EndpointResolverWithOptionsFunc(endpointOf))
	settings := must(config.LoadDefaultConfig(background, endpoints))
	return provider{
		http:           settings.HTTPClient,
		cloudformation: cloudformation.NewFromConfig(settings),
		codedeploy:     codedeploy.NewFromConfig(settings),
		ecs:            ecs.NewFromConfig(settings),
		elb:            elb.NewFromConfig(settings),
	}
}

func groupSettings(properties groupProperties) *codedeploy.CreateDeploymentGroupInput {
	termination := properties.BlueGreenDeploymentConfiguration.TerminateBlueInstancesOnDeploymentSuccess
	rollback := deploytypes.AutoRollbackConfiguration{
		Enabled: properties.AutoRollbackConfiguration.Enabled,
		Events:  properties.AutoRollbackConfiguration.Events,
	}
	return &codedeploy.CreateDeploymentGroupInput{
		ApplicationName:      &properties.ApplicationName,
		ServiceRoleArn:       &properties.ServiceRoleArn,
		EcsServices:          properties.ECSServices,
		LoadBalancerInfo:     properties.LoadBalancerInfo,
		DeploymentConfigName: &properties.DeploymentConfigName,
		DeploymentStyle: &deploytypes.DeploymentStyle{
			DeploymentType:   "BLUE_GREEN",
			DeploymentOption: "WITH_TRAFFIC_CONTROL",
		},
		BlueGreenDeploymentConfiguration: &deploytypes.BlueGreenDeploymentConfiguration{
			DeploymentReadyOption: &deploytypes.DeploymentReadyOption{ActionOnTimeout: "CONTINUE_DEPLOYMENT"},
			TerminateBlueInstancesOnDeploymentSuccess: &deploytypes.BlueInstanceTerminationOption{
				Action:                       termination.Action,
				TerminationWaitTimeInMinutes: termination.TerminationWaitTimeInMinutes,
			},
		},
		AlarmConfiguration:        &deploytypes.AlarmConfiguration{Alarms: []deploytypes.Alarm{}},
		AutoRollbackConfiguration: &rollback,
		TriggerConfigurations:     []deploytypes.TriggerConfig{},
	}
}

func (p provider) groupExists(application, name string) bool {
	group, err := p.codedeploy.GetDeploymentGroup(background,
		&codedeploy.GetDeploymentGroupInput{ApplicationName: &application, DeploymentGroupName: &name})
	var missing *deploytypes.DeploymentGroupDoesNotExistException
	return !errors.As(err, &missing) && must(group, err) != nil
}

// In the template's order.
func (p provider) pairOf(properties groupProperties) (first, second elbtypes.TargetGroup) {
	named := properties.LoadBalancerInfo.TargetGroupPairInfoList[0].TargetGroups
	input := &elb.DescribeTargetGroupsInput{Names: []string{*named[0].Name, *named[1].Name}}
	groups := must(p.elb.DescribeTargetGroups(background, input)).TargetGroups
	if *groups[0].TargetGroupName == *named[0].Name {
		return groups[0], groups[1]
	}
	return groups[1], groups[0]
}

func (p provider) primaryOf(service deploytypes.ECSService) ecstypes.TaskSet {
	input := &ecs.DescribeServicesInput{Cluster: service.ClusterName, Services: []string{*service.ServiceName}}
	for _, taskSet := range must(p.ecs.DescribeServices(background, input)).Services[0].TaskSets {
		if *taskSet.Status == "PRIMARY" {
			return taskSet
		}
	}
	panic("The service has no primary task set")
}

func sendsTraffic(rule elbtypes.Rule, group elbtypes.TargetGroup) bool {
	for _, action := range rule.Actions {
		if action.ForwardConfig == nil {
			continue
		}
		for _, entry := range action.ForwardConfig.TargetGroups {
			if *entry.TargetGroupArn == *group.TargetGroupArn && aws.ToInt32(entry.Weight) > 0 {
				return true
			}
		}
	}
	return false
}

func (p provider) preflight(application string, primary ecstypes.TaskSet, live, idle elbtypes.TargetGroup) {
	found := must(p.codedeploy.GetApplication(background, &codedeploy.GetApplicationInput{ApplicationName: &application}))
	check(found.Application.ComputePlatform == "ECS", "The application is not for ECS")
	definition := must(p.ecs.DescribeTaskDefinition(background,
		&ecs.DescribeTaskDefinitionInput{TaskDefinition: primary.TaskDefinition})).TaskDefinition
	check((definition.NetworkMode == "awsvpc") == (live.TargetType == "ip"), "Wrong target type")

	balancer := &elb.DescribeListenersInput{LoadBalancerArn: &live.LoadBalancerArns[0]}
	for _, listener := range must(p.elb.DescribeListeners(background, balancer)).Listeners {
		input := &elb.DescribeRulesInput{ListenerArn: listener.ListenerArn, PageSize: aws.Int32(400)}
		for _, rule := range must(p.elb.DescribeRules(background, input)).Rules {
			check(!sendsTraffic(rule, idle), "Idle has traffic")
		}
	}
}

func (p provider) create(event request) map[string]string {
	properties := event.ResourceProperties
	application, service := properties.ApplicationName, properties.ECSServices[0]
	owner := digest(event.StackId) + "-" + digest(event.LogicalResourceId)
	identity := fmt.Sprintf("%s %s %s/%s", owner, application, *service.ClusterName, *service.ServiceName)
	name := fmt.Sprintf("%s-%s-%s", strings.Split(event.StackId, "/")[1], event.LogicalResourceId, digest(identity))

	stacks := must(p.cloudformation.DescribeStacks(background, &cloudformation.DescribeStacksInput{StackName: &event.StackId}))
	check(strings.HasSuffix(string(stacks.Stacks[0].StackStatus), "_IN_PROGRESS"), "The stack is no longer waiting")
	check(!p.groupExists(application, name), "The name is taken")

	first, second := p.pairOf(properties)
	primary := p.primaryOf(service)
	live, idle := first, second
	if *primary.LoadBalancers[0].TargetGroupArn != *first.TargetGroupArn {
		live, idle = second, first
	}
	p.preflight(application, primary, live, idle)

	input := groupSettings(properties)
	input.DeploymentGroupName = &name
	input.Tags = []deploytypes.Tag{
		{Key: aws.String("cfn-bluegreen:owner"), Value: &owner},
		{Key: aws.String("cfn-bluegreen:created-by"), Value: aws.String(digest(event.RequestId))},
	}
	created := must(p.codedeploy.CreateDeploymentGroup(background, input))
	stack := strings.Split(event.StackId, ":")
	partition, region, account := stack[1], stack[3], stack[4]
	return map[string]string{
		"Name":                 name,
		"Arn":                  fmt.Sprintf("arn:%s:codedeploy:%s:%s:deploymentgroup:%s/%s", partition, region, account, application, name),
		"Id":                   *created.DeploymentGroupId,
		"LiveTargetGroupArn":   *live.TargetGroupArn,
		"IdleTargetGroupArn":   *idle.TargetGroupArn,
		"TargetGroup1FullName": strings.Split(*first.TargetGroupArn, ":")[5],
		"TargetGroup2FullName": strings.Split(*second.TargetGroupArn, ":")[5],
		"Warnings":             "",
	}
}

// Reads the reply to its end, so that the connection is kept.
func (p provider) send(method, url string, body []byte) (http.Header, []byte) {
	reply := must(p.http.Do(must(http.NewRequest(method, url, bytes.NewReader(body)))))
	defer reply.Body.Close()
	return reply.Header, must(io.ReadAll(reply.Body))
}

func (p provider) handle(event request) {
	data := p.create(event)
	fmt.Printf("%s: SUCCESS\n", event.LogicalResourceId)
	p.send("PUT", event.ResponseURL, must(json.Marshal(map[string]any{
		"StackId":            event.StackId,
		"RequestId":          event.RequestId,
		"LogicalResourceId":  event.LogicalResourceId,
		"Status":             "SUCCESS",
		"PhysicalResourceId": data["Name"],
		"Data":               data,
	})))
}

// The least that can stand in for Lambda's own runtime client, which does more.
func main() {
	p := newProvider()
	api := "http://" + os.Getenv("AWS_LAMBDA_RUNTIME_API") + "/2018-06-01/runtime/invocation/"
	for {
		headers, payload := p.send("GET", api+"next", nil)
		var event request
		check(json.Unmarshal(payload, &event) == nil, "The event is not a deployment group's")
		p.handle(event)
		p.send("POST", api+headers.Get("Lambda-Runtime-Aws-Request-Id")+"/response", []byte("null"))
	}
}
