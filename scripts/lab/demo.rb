# frozen_string_literal: true

# The scenario of scripts/demo. It fails if Puppet does anything other than the expected step.

require 'tmpdir'
require_relative 'lib/lab'
require_relative 'lib/lab/demo_printer'

trap('INT') { exit!(130) }
printer = Lab::DemoPrinter.new

printer.step 'Start a private registry and a private Docker engine'
dir = Dir.mktmpdir
registry = Lab::Registry.new("#{dir}/registry", port: 5000)
engine = Lab::Engine.new('containerd', "#{dir}/engine")
host = Lab::Host.new(8, engine.url, "#{dir}/host")
image = registry['shop:stable']
manifest = <<~PUPPET
  docker_image_digest { '#{image}': }
  ~> lab::container { 'shop': image => '#{image}' }
PUPPET
printer.say "Docker #{engine.docker('version', '--format', '{{.Server.Version}}')} is up. This is site.pp:"
printer.quote manifest

push = lambda do |version, **options|
  printer.say "The tag now points at #{registry.push('shop:stable', version, **options).digest}."
end

check = lambda do
  printer.command 'docker-digest check'
  printer.quote host.run('docker-digest', 'check').output
end

apply = lambda do |status:, restarts:, version:|
  printer.command 'puppet apply site.pp'
  run = host.apply(manifest)
  notices = run.output.lines.grep(/\ANotice/).grep_v(/Compiled catalog/)
  printer.quote notices.join.gsub(%r{/Stage\[main\]/Main/(Lab::Container\[shop\]/)?}, '')
  seen = [run.status, run.restarts.size, engine.version_running_in('shop')]
  abort "The demo went wrong. #{run.inspect}" unless seen == [status, restarts, version]
  printer.result "exit #{status}, restarts: #{restarts}, container #{engine.id_of('shop')[0, 12]} runs #{version}"
end

printer.step 'Publish version 1.4.1: Puppet deploys it'
push.call('1.4.1')
apply.call(status: 2, restarts: 0, version: '1.4.1')

printer.step 'Run again: nothing happens'
requests = registry.requests_during { apply.call(status: 0, restarts: 0, version: '1.4.1') }
printer.say "Requests to the registry: #{requests.join(', ')}"

printer.step 'Rebuild 1.4.1 with a new attestation: the digest moves, and nothing restarts'
push.call('1.4.1', build: 2)
check.call
apply.call(status: 0, restarts: 0, version: '1.4.1')

printer.step 'Publish version 1.4.2: the container restarts, once'
push.call('1.4.2')
check.call
apply.call(status: 2, restarts: 1, version: '1.4.2')
apply.call(status: 0, restarts: 0, version: '1.4.2')

printer.step 'Clean up'
[engine, registry].each(&:stop)
printer.say 'Three pushes, five Puppet runs, one restart. To see the images of this host: bin/docker-digest check'
