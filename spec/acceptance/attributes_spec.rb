# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The attributes of the type, and noop', pairs: Acceptance.by_default(Acceptance::NEWEST) do
  before(:context) do
    @current = push_and_pull('current', '1')
    %w[present-old unwanted in-use pinned].each { |name| push_and_pull(name, '1') }
    run_container('user', registry['in-use'])
    %w[present-new tagged foreign].each { |name| registry.push(name, '1') }
    registry.push('present-old', '2')
    subscribed = %w[moved pulled-by-hand steady]
    @old, = subscribed.map { |name| registry.push(name, '1') }
    pin = registry.push('pinned', '2')
    registry.push('pinned', '3')

    manifest = <<~PUPPET
      #{subscribed.map { |name| declare(name, subscribers: [name]) }.join}
      #{declare('current')}
      #{declare('present-old', 'ensure => present')}
      #{declare('present-new', 'ensure => present')}
      #{declare('unwanted', 'ensure => absent')}
      #{declare('pinned', "ensure => '#{pin.digest}'")}
      #{declare('tagged', "local_tags => ['app:current', 'app:live']")}
      #{declare('foreign', "platform => 'linux/#{Lab::Index::FOREIGN}'")}
    PUPPET
    @first = host.apply(manifest + declare('in-use', 'ensure => absent'))

    registry.push('tagged', '2')
    registry.push('foreign', '1', foreign_version: '2')
    @new = registry.push('moved', '2')
    @missing = registry.push('missing', '1')
    push_and_pull('pulled-by-hand', '2')
    push_and_pull('obsolete', '1')
    manifest += declare('missing') + declare('obsolete', 'ensure => absent')

    @images_before = engine.images
    @noop_requests = registry.requests_during { @noop = host.apply(manifest, '--noop') }
    @images_after = engine.images
    @second_requests = registry.requests_during { @second = host.apply(manifest) }
    @third = host.apply(manifest)
  end

  def outcomes(name)
    [@first, @second].map { |run| run.outcome(image(name)) }
  end

  it 'sees no change in an image that is current when Puppet first names it' do
    expect(outcomes('current')).to eq(%i[unchanged unchanged])
  end

  it 'pulls only a missing image for `present`' do
    expect(outcomes('present-new')).to eq(%i[changed unchanged])
    expect(outcomes('present-old')).to eq(%i[unchanged unchanged])
    expect(%w[present-new present-old].map { |name| engine.version_of(registry[name]) }).to all(eq('1'))
  end

  it 'removes an image for `absent`' do
    expect(outcomes('unwanted')).to eq(%i[changed unchanged])
    expect(engine.version_of(registry['unwanted'])).to be_nil
  end

  it 'refuses `absent` while a container uses the image, and names the container' do
    expect(@first.logged('err', registry['in-use'])).to match(/\buser\b/)
    expect(engine.version_of(registry['in-use'])).to eq('1')
  end

  it 'pins the tag to a digest, whatever the registry has' do
    expect(outcomes('pinned')).to eq(%i[changed unchanged])
    expect(engine.version_of(registry['pinned'])).to eq('2')
  end

  it 'moves `local_tags` with the image' do
    expect(outcomes('tagged')).to eq(%i[changed changed])
    expect(%w[app:current app:live].map { |tag| engine.version_of(tag) }).to all(eq('2'))
  end

  it 'follows the content of `platform`' do
    expect(outcomes('foreign')).to eq(%i[changed changed])
    expect(engine.version_of(registry['foreign'])).to eq('2')
    expect(engine.docker('inspect', '--format', '{{.Architecture}}', registry['foreign'])).to eq(Lab::Index::FOREIGN)
  end

  it 'reports under noop exactly the changes that the real run makes' do
    %w[moved pulled-by-hand missing obsolete].each do |name|
      expect([@noop, @second].map { |run| run.outcome(image(name)) }).to eq(%i[noop changed]), @noop.inspect
    end
    expect([@noop, @second].map { |run| run.outcome(image('steady')) }).to all(eq(:unchanged))
  end

  it 'names both digests under noop' do
    expect(@noop.events(image('moved'))).to match([include(@old.digest, @new.digest)])
  end

  it 'downloads no layer and changes no image under noop' do
    layers = [@new, @missing].flat_map { |index| index.native.layers.map(&:digest) }
    expect(@noop_requests.select { |request| request.verb == 'GET' }.map(&:target) & layers).to be_empty
    expect(@images_after).to match_array(@images_before)
  end

  it 'restarts subscribers only in the real run, also for an image that someone pulled by hand' do
    expect([@noop, @second, @third].map { |run| run.restarts.sort }).to eq([[], %w[moved pulled-by-hand], []])
    expect(versions_running_in('moved', 'pulled-by-hand')).to all(eq('2'))
  end

  it 'does not pull an image again that was pulled by hand' do
    expect(@second_requests.select { |request| request.repository == 'pulled-by-hand' }.map(&:verb)).to eq(%w[HEAD])
  end

  it 'changes nothing in the next run' do
    expect(@third).to have_attributes(status: 0)
  end

  it "lists the host's images in `puppet resource`, without asking the registry" do
    listing = nil
    requests = registry.requests_during { listing = host.puppet('resource', 'docker_image_digest') }

    expect(listing.stdout).to match(/'#{registry['current:latest']}':\s+ensure\s+=> '#{@current.digest}'/)
    expect(listing.stdout).not_to include('unwanted')
    expect(requests).to be_empty
  end
end
