# Stops the API server once repool asks for that on the Node, whose name is the argument.
# It asks the local API server, since the machine is out of the endpoint by then. A watch begins with the Node as it is.
until grep --quiet '"repool\.dev/stop-api-server": *"true"' < <(
  curl --fail --silent --no-buffer --max-time 300 --resolve kubernetes:6443:127.0.0.1 --cacert /etc/kubernetes/pki/ca.crt \
    --cert /var/lib/kubelet/pki/kubelet-client-current.pem \
    "https://kubernetes:6443/api/v1/nodes?watch=true&fieldSelector=metadata.name=$1"
); do
  sleep 10
done
mv /etc/kubernetes/manifests/kube-apiserver.yaml /etc/kubernetes/
