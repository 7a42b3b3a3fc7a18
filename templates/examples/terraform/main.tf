# Keeps an instance in a target group, from Terraform or OpenTofu.
#
# aws_lb_target_group_attachment is replaced whenever its target's id is "known after apply", which takes a
# healthy instance out of service even if the id turns out the same. This plans as an in-place update, and
# the function compares the ids.
#
# If Terraform also manages the target group, its provider must leave the function's tags there alone:
#   ignore_tags { key_prefixes = ["cfn-bluegreen:"] }

terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 6.0"
    }
  }
}

variable "function_name" {
  description = "The cfn-bluegreen function, which is named after the stack made from provider.yaml"
  type        = string
  default     = "cfn-bluegreen"
}

variable "target_group_arn" {
  description = "A target group of type instance that ECS does not manage"
  type        = string
}

variable "instance_id" {
  description = "The instance to register"
  type        = string
}

variable "revision" {
  description = "Stands for any edit to the resource that produces the id"
  type        = string
  default     = "1"
}

# Put your own source of the id here: a module, or the outputs of an aws_cloudformation_stack. Like those,
# this one's output is unknown in the plan whenever anything about it changes.
resource "terraform_data" "server" {
  input            = var.instance_id
  triggers_replace = var.revision
}

resource "aws_lambda_invocation" "registration" {
  function_name   = var.function_name
  lifecycle_scope = "CRUD" # also call the function on update and destroy

  input = jsonencode({
    ResourceType = "Custom::TargetRegistration"
    Owner        = "example-server" # a stable name that no other registration in this group has
    ResourceProperties = {
      TargetGroupArn = var.target_group_arn
      Targets        = [{ Id = terraform_data.server.output }]
    }
  })
}

output "attributes" {
  description = "What the function returned"
  value       = jsondecode(aws_lambda_invocation.registration.result)
}
