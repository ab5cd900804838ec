# frozen_string_literal: true

# The story that scripts/demo tells. It fails where Puppet does anything but what the story says.

require 'tmpdir'
require_relative 'lib/lab'
require_relative 'lib/lab/narrator'

trap('INT') { exit!(130) }
narrator = Lab::Narrator.new

narrator.step 'Start a private registry and a private Docker engine'
dir = Dir.mktmpdir
registry = Lab::Registry.new("#{dir}/registry", port: 5000)
engine = Lab::Engine.new('containerd', "#{dir}/engine")
host = Lab::Host.new(8, engine.url, "#{dir}/host")
image = registry['shop:stable']
manifest = <<~PUPPET
  docker_image_digest { '#{image}': }
  ~> lab::container { 'shop': image => '#{image}' }
PUPPET
narrator.say "Docker #{engine.docker('version', '--format', '{{.Server.Version}}')} is up. This is site.pp:"
narrator.quote manifest

push = lambda do |version, **options|
  narrator.say "The tag now points at #{registry.push('shop:stable', version, **options).digest}."
end

check = lambda do
  narrator.command 'docker-digest check'
  narrator.quote host.run('docker-digest', 'check').output
end

apply = lambda do |status:, restarts:, version:|
  narrator.command 'puppet apply site.pp'
  run = host.apply(manifest)
  notices = run.output.lines.grep(/\ANotice/).grep_v(/Compiled catalog/)
  narrator.quote notices.join.gsub(%r{/Stage\[main\]/Main/(Lab::Container\[shop\]/)?}, '')
  seen = [run.status, run.restarts.size, engine.version_running_in('shop')]
  abort "The demo went wrong. #{run.inspect}" unless seen == [status, restarts, version]
  narrator.result "exit #{status}, restarts: #{restarts}, container #{engine.id_of('shop')[0, 12]} runs #{version}"
end

narrator.step 'Publish version 1.4.1: Puppet deploys it'
push.call('1.4.1')
apply.call(status: 2, restarts: 0, version: '1.4.1')

narrator.step 'Run again: nothing happens'
requests = registry.requests_during { apply.call(status: 0, restarts: 0, version: '1.4.1') }
narrator.say "All that the registry saw: #{requests.join(', ')}"

narrator.step 'Rebuild 1.4.1 with a new attestation: the digest moves, and nothing restarts'
push.call('1.4.1', build: 2)
check.call
apply.call(status: 0, restarts: 0, version: '1.4.1')

narrator.step 'Publish version 1.4.2: the container restarts, once'
push.call('1.4.2')
check.call
apply.call(status: 2, restarts: 1, version: '1.4.2')
apply.call(status: 0, restarts: 0, version: '1.4.2')

narrator.step 'Clean up'
[engine, registry].each(&:stop)
narrator.say 'Three pushes, five Puppet runs, one restart. To see the images of this host: bin/docker-digest check'
