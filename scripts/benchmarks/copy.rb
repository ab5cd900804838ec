# frozen_string_literal: true

# Copying an image of 1 GB in 10 layers to an empty registry, under a heap of 64 MB, beside `crane copy`.

require_relative 'support/bench'

source = Lab::Registry.new(Dir.mktmpdir)
layers = Array.new(10) { |seed| Lab::Blob.new(Lab::Layer::TYPE, Random.new(seed).bytes(100_000_000)) }
config = Lab::Blob.json(Lab::Image::CONFIG, { os: 'linux', architecture: Lab::Index::NATIVE })
manifest = Lab::Image.manifest(config, layers)
source.publish('large', manifest)
source.publish('small', Bench::SmallImage.manifest('small'))
digests = { 'large' => manifest.digest, 'small' => Bench::SmallImage.manifest('small').digest }
host = Bench.host

copy = lambda do |name, *command|
  Dir.mktmpdir do |dir|
    target = Lab::Registry.new(dir)
    seconds = Bench.command(host, *command, source[name], target[name]).call
    abort 'the copy differs' unless Bench.run(host, 'crane', 'digest', target[name]).stdout.strip == digests[name]
    target.stop
    seconds
  end
end

agent = %w[env JDK_JAVA_OPTIONS=-Xmx64m docker-digest copy]
copy.call('small', *agent)
contenders = {
  'docker-digest copy' => -> { copy.call('large', *agent) },
  'crane copy' => -> { copy.call('large', 'crane', 'copy') }
}
ours, crane = Bench.race(contenders).values
Bench.target('copy over crane', ours / crane, at_most: 1.2, unit: 'x')
