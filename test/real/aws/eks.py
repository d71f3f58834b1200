"""What moto lacks of EKS: upgrades of a cluster's version, and AWS's parameters for the node images."""

import moto.eks.urls
from moto.core.responses import ActionResult
from moto.eks.responses import EKSResponse
from moto.ssm.models import SimpleSystemManagerBackend

UPDATE = {"id": "upgrade", "status": "Successful", "type": "VersionUpdate"}
# Nobody may write under /aws, so a test puts an image's parameter under /stand-in.
IMAGES = "/aws/service/eks/optimized-ami/"


def update_cluster_version(self):
    self.eks_backend.describe_cluster(name=self._get_param("name")).version = self._get_param("version")
    return ActionResult({"update": UPDATE})


get_parameter = SimpleSystemManagerBackend.get_parameter

EKSResponse.update_cluster_version = update_cluster_version
EKSResponse.describe_update = lambda self: ActionResult({"update": UPDATE})
SimpleSystemManagerBackend.get_parameter = lambda self, name: get_parameter(self, name.replace(IMAGES, "/stand-in/"))
for path in ["updates", "updates/(?P<updateId>[^/]+)"]:
    moto.eks.urls.url_paths["{0}/clusters/(?P<name>[^/]+)/" + path + "$"] = EKSResponse.dispatch
