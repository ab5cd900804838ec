# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'A noop run, and the real run after it', pairs: [Acceptance::OLDEST] do
  before(:context) do
    followed = %w[moved pulled-by-hand steady]
    manifest = followed.map { |name| declare(name, subscribers: [name]) }.join

    @old, = followed.map { |name| registry.push(name, '1') }
    host.apply(manifest)

    @new = registry.push('moved', '2')
    @missing = registry.push('missing', '1')
    push_and_pull('pulled-by-hand', '2')
    push_and_pull('unwanted', '1')
    manifest += declare('missing') + declare('unwanted', 'ensure => absent')

    @images_before = engine.images
    @noop_requests = registry.requests_during { @noop = host.apply(manifest, '--noop') }
    @images_after = engine.images
    @real_requests = registry.requests_during { @real = host.apply(manifest) }
    @last = host.apply(manifest)
  end

  it 'foretells exactly the changes that the real run makes' do
    %w[moved pulled-by-hand missing unwanted].each do |name|
      expect([@noop, @real].map { |run| run.outcome(image(name)) }).to eq(%i[noop changed]), "#{name}: #{@noop.inspect}"
    end
    expect([@noop, @real].map { |run| run.outcome(image('steady')) }).to all(eq(:unchanged))
  end

  it 'names both digests under noop' do
    expect(@noop.events(image('moved'))).to match([include(@old.digest, @new.digest)])
  end

  it 'downloads no layer and changes no image under noop' do
    layers = [@new, @missing].flat_map { |index| index.native.layers.map(&:digest) }
    expect(@noop_requests.select { |request| request.verb == 'GET' }.map(&:target) & layers).to be_empty
    expect(@images_after).to match_array(@images_before)
  end

  it 'restarts in the real run alone, also for an image that someone pulled by hand' do
    expect([@noop, @real, @last].map { |run| run.restarts.sort }).to eq([[], %w[moved pulled-by-hand], []])
    expect(%w[moved pulled-by-hand].map { |container| engine.version_running_in(container) }).to all(eq('2'))
    expect(@last).to have_attributes(status: 0)
  end

  it 'does not pull again what was pulled by hand' do
    requests = @real_requests.select { |request| request.repository == 'pulled-by-hand' }
    expect(requests.map(&:verb)).to eq(%w[HEAD])
  end
end
