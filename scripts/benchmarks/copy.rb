# frozen_string_literal: true

# Copying an image of 1 GB in 10 layers to an empty registry, under a heap of 64 MB, beside `crane copy`.
# Puppet's copies take the same path as a request to `api` or to the resident agent's socket.

require_relative 'support/bench'

source = Lab::Registry.new(Dir.mktmpdir)
layers = Array.new(10) { |seed| Lab::Blob.new(Lab::Layer::TYPE, Random.new(seed).bytes(100_000_000)) }
config = Lab::Blob.json(Lab::Image::CONFIG, { os: 'linux', architecture: Lab::Index::NATIVE })
manifest = Lab::Image.manifest(config, layers)
source.publish('large', manifest)
source.publish('small', Bench::SmallImage.manifest('small'))
digests = { 'large' => manifest.digest, 'small' => Bench::SmallImage.manifest('small').digest }
host = Bench.host

copy = lambda do |name, copier|
  Dir.mktmpdir do |dir|
    target = Lab::Registry.new(dir)
    seconds = Bench.seconds { copier.call(source[name], target[name]) }
    abort 'the copy differs' unless Bench.run(host, 'crane', 'digest', target[name]).stdout.strip == digests[name]
    target.stop
    seconds
  end
end

resident = host.serve('--socket', host.path('copy.sock'))
request = ->(from, to) { JSON.generate(op: 'apply_copy', copy: { source: from, target: to }) }
copiers = {
  'docker-digest copy' => ->(*names) { Bench.run(host, *%w[env JDK_JAVA_OPTIONS=-Xmx64m docker-digest copy], *names) },
  'docker-digest api' => ->(*names) { Bench.run(host, 'sh', '-c', 'echo "$0" | docker-digest api', request[*names]) },
  'docker-digest serve' => lambda do |*names|
    UNIXSocket.open(host.path('copy.sock')) { |socket| socket.puts(request[*names]) || socket.gets }
  end,
  'crane copy' => ->(*names) { Bench.run(host, 'crane', 'copy', *names) }
}
copiers.each_value { |copier| copy.call('small', copier) }
command, api, serve, crane = Bench.race(copiers.transform_values { |copier| -> { copy.call('large', copier) } }).values
peak = File.read("/proc/#{resident.pid}/status")[/^VmHWM:\s*(\d+)/, 1].to_i * 1024 / 1e6
resident.stop
Bench.target('copy over crane', command / crane, at_most: 1.2, unit: 'x')
Bench.target('api and serve, above the command', [api, serve].max - command, at_most: 1, unit: ' s')
Bench.target('peak RSS of serve', peak, at_most: 96, unit: ' MB')
