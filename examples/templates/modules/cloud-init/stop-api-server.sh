# Stops the API server once repool asks for that on the Node, whose name is the argument.
# It asks the local API server, since the machine is out of the endpoint by then.
request='"repool\.dev/stop-api-server": *"true"'
until [[ $(curl --fail --silent --max-time 10 --resolve kubernetes:6443:127.0.0.1 --cacert /etc/kubernetes/pki/ca.crt \
  --cert /var/lib/kubelet/pki/kubelet-client-current.pem "https://kubernetes:6443/api/v1/nodes/$1") =~ $request ]]; do
  sleep 3
done
mv /etc/kubernetes/manifests/kube-apiserver.yaml /etc/kubernetes/
