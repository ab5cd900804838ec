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
  docker_image_digest { '#{image}':
    containers => ['shop'],
    settle     => '2s',
  }
PUPPET
printer.say "Docker #{engine.docker('version', '--format', '{{.Server.Version}}')} is up. This is site.pp:"
printer.quote manifest

push = lambda do |version, command = 'trap exit TERM; /busybox sleep 3600 & wait', **options|
  index = registry.push('shop:stable', version, Cmd: ['/busybox', 'sh', '-c', command], **options)
  printer.say "The tag now points at #{index.digest}."
end

check = lambda do
  printer.command 'docker-digest check'
  printer.quote host.run('docker-digest', 'check').output
end

apply = lambda do |status:, replaced:, version:|
  printer.command 'puppet apply site.pp'
  before = engine.id_of('shop')
  run = host.apply(manifest)
  lines = run.output.lines.grep(/\A(Notice|Error)/).grep_v(/Compiled catalog/)
  printer.quote lines.join.gsub('/Stage[main]/Main/', '')
  id = engine.id_of('shop')
  seen = [run.status, id != before, engine.version_running_in('shop')]
  abort "The demo went wrong: #{seen}. #{run.inspect}" unless seen == [status, replaced, version]
  printer.result "exit #{status}, #{replaced ? 'a new' : 'the same'} container #{id[0, 12]} runs #{version}"
end

printer.step 'Publish version 1.4.1 and run it: Puppet has nothing to do'
push.call('1.4.1')
printer.command "docker run --detach --network none --name shop #{image}"
engine.docker('run', '--detach', '--network', 'none', '--name', 'shop', image)
apply.call(status: 0, replaced: false, version: '1.4.1')

printer.step 'Rebuild 1.4.1 with a new attestation: the digest moves, and nothing restarts'
push.call('1.4.1', build: 2)
check.call
apply.call(status: 0, replaced: false, version: '1.4.1')

printer.step 'Publish version 1.4.2: the container restarts, once'
push.call('1.4.2')
check.call
apply.call(status: 2, replaced: true, version: '1.4.2')

printer.step 'Publish version 1.4.3, which crashes: it is rolled back, and the run fails'
push.call('1.4.3', 'echo "cannot read shop.conf"; exit 1')
apply.call(status: 4, replaced: false, version: '1.4.2')

printer.step 'Run again: 1.4.3 is in quarantine, and nothing happens'
check.call
requests = registry.requests_during { apply.call(status: 0, replaced: false, version: '1.4.2') }
printer.say "Requests to the registry: #{requests.join(', ')}"

printer.step 'Clean up'
[engine, registry].each(&:stop)
printer.say 'Four pushes, one update, one rollback. To see the images of this host: bin/docker-digest check'
