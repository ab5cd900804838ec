# Adds the packages' Java runtime, as its $release file describes it, to Maven's list of what is in the jar.
def released($key): $release | capture("\($key)=\"(?<value>[^\"]*)\"").value;

.metadata.component["bom-ref"] as $agent
| .components += [{
    type: "platform",
    "bom-ref": "openjdk",
    name: "openjdk",
    version: (released("JAVA_RUNTIME_VERSION") // released("JAVA_VERSION")),
    publisher: released("IMPLEMENTOR"),
    description: "Only in the deb and the rpm. Modules: \(released("MODULES"))",
    cpe: "cpe:2.3:a:oracle:openjdk:\(released("JAVA_VERSION")):*:*:*:*:*:*:*",
    licenses: [{expression: "GPL-2.0-only WITH Classpath-exception-2.0"}]
  }]
| (.dependencies[] | select(.ref == $agent).dependsOn) += ["openjdk"]
| .dependencies += [{ref: "openjdk", dependsOn: []}]
