# frozen_string_literal: true

require_relative '../../lib/puppet_x/docker_digest/reference'

RSpec.describe PuppetX::DockerDigest::Reference, :compiler do
  digest = "sha256:#{'a' * 64}"

  {
    'nginx' => 'docker.io/library/nginx:latest',
    'library/nginx:1.27' => 'docker.io/library/nginx:1.27',
    'index.docker.io/nginx' => 'docker.io/library/nginx:latest',
    'grafana/loki:V3_rc-1' => 'docker.io/grafana/loki:V3_rc-1',
    'registry-1.docker.io/nginx' => 'registry-1.docker.io/nginx:latest',
    'localhost/app' => 'localhost/app:latest',
    'localhost:5000' => 'docker.io/library/localhost:5000',
    'Registry/a__b/c--d' => 'Registry/a__b/c--d:latest',
    '[::1]:5000/app' => '[::1]:5000/app:latest',
    "nginx@#{digest}" => "docker.io/library/nginx@#{digest}",
    "nginx:1@#{digest}" => "docker.io/library/nginx:1@#{digest}"
  }.each do |spelling, canonical|
    it "qualifies #{spelling}, and is idempotent" do
      expect([spelling, canonical].map { |text| described_class.canonical(text) }).to all(eq(canonical))
    end
  end

  ['', 'Nginx', ' nginx', "nginx\n", 'https://example.com/app', 'nginx:', 'nginx@sha256:abc', 'app:1+2', 'a//b',
   'ngïnx', "\xFF", digest, 'a' * 64].each do |mistake|
    it "leaves #{mistake.inspect} unchanged, for the agent to report" do
      expect(described_class.canonical(mistake)).to eq(mistake)
    end
  end
end
