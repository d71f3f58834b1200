"""moto's server. As on AWS, its tagging API here also lists launch templates, and EC2 tells the default EBS key."""

import eks
from moto.ec2.responses.elastic_block_store import ElasticBlockStore
from moto.kms import kms_backends
from moto.resourcegroupstaggingapi.models import ResourceGroupsTaggingAPIBackend as Backend
from moto.server import main

others = Backend._get_resources_generator


def resources(self, tag_filters=None, resource_type_filters=None):
    yield from others(self, tag_filters, resource_type_filters)
    if "ec2:launch-template" not in (resource_type_filters or []):
        return
    for template in list(self.ec2_backend.launch_templates.values()):
        tags = {tag["key"]: tag["value"] for tag in template.get_tags()}
        if all(tags.get(wanted["Key"]) in wanted["Values"] for wanted in tag_filters or []):
            yield {
                "ResourceARN": f"arn:aws:ec2:{self.region_name}:{self.account_id}:launch-template/{template.id}",
                "Tags": [{"Key": key, "Value": value} for key, value in tags.items()],
            }


def get_ebs_default_kms_key_id(self):
    key, alias = self.ec2_backend.default_kms_key_id, "alias/aws/ebs"
    kms = kms_backends[self.current_account][self.region]
    if kms.alias_exists(alias):
        kms.describe_key(alias).key_manager = "AWS"
    return f"<GetEbsDefaultKmsKeyIdResponse><kmsKeyId>{key or alias}</kmsKeyId></GetEbsDefaultKmsKeyIdResponse>"


Backend._get_resources_generator = resources
ElasticBlockStore.get_ebs_default_kms_key_id = get_ebs_default_kms_key_id
main()
