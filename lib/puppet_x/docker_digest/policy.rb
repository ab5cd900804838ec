# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # The settings that can differ for each image; see "Per-image keys" in docs/settings.md. Each entry becomes a
    # parameter of `docker_image_digest`, a key of the class's `images` and a field of the requests to the agent,
    # `docker-digest`. No key has a default here: if a resource leaves a key out, the agent takes it from the
    # container's label or the settings.
    module Policy
      # `type` names the method of `Request` that converts the value.
      Key = Struct.new(:type, :doc)

      KEYS = {
        platform: Key.new(:text, <<~DOC),
          The platform to follow, such as `linux/arm64`. By default the local image's, or else the engine's.
        DOC
        min_age: Key.new(:duration, <<~DOC),
          How long this host must have seen new content before deploying it, such as `2h`. A number means seconds.
        DOC
        splay: Key.new(:duration, <<~DOC),
          Adds up to this much to `min_age`, by a fixed amount for each host, so that a fleet does not update all at once.
        DOC
        window: Key.new(:text, <<~DOC),
          When updates and restarts may happen, such as `Mon-Fri 02:00-04:00 Europe/Berlin`. By default at any time.
        DOC
        freeze: Key.new(:structure, <<~DOC),
          Days on which no update is deployed: a day, a range such as `'2026-12-20..2027-01-05'`, or an array of them.
          In Hiera's YAML, quote a single day.
        DOC
        approval: Key.new(:text, <<~DOC),
          `auto`, the default, or `manual` to deploy only content that the `approve` task or command has named.
        DOC
        health_timeout: Key.new(:duration, <<~DOC),
          How long a restarted container's health check or probe may take to pass, such as `90s`. A number means seconds.
          By default as long as the health check allows, and at least a minute.
        DOC
        settle: Key.new(:duration, <<~DOC),
          How long a restarted container without a health check or a probe must stay up. By default `10s`.
        DOC
        probe: Key.new(:structure, <<~DOC),
          What a restarted container must pass: `'http://:8080/healthz'`, `'https://:8443/'`, `'tcp://:5432'` or
          `{ exec => ['pg_isready', '-q'] }`.
        DOC
        probation: Key.new(:duration, <<~DOC),
          A failure that begins within this time after an update is rolled back too. By default `10m`; `0` turns it off.
        DOC
        hooks: Key.new(:structure, <<~DOC),
          Commands to run at `before_stop`, `before_start`, `after_update` and `after_rollback`, such as
          `{ before_start => { run => ['bin/migrate'] } }`.
        DOC
        strategy: Key.new(:text, <<~DOC),
          `stop-first`, the default, or `start-first` to keep the old container serving until the new one is healthy.
        DOC
        rollback: Key.new(:boolean, <<~DOC),
          Whether a failed update is rolled back, as it is by default. Turn it off if the image migrates data at its start.
        DOC
        keep: Key.new(:text, <<~DOC),
          How many previous images to keep on the host for rollbacks.
        DOC
        unit_prefix: Key.new(:text, <<~DOC),
          The `service_prefix` of the `docker::run` units that run `containers`. The agent's default is `docker-`.
        DOC
        track: Key.new(:text, <<~DOC),
          Follows higher versions of the tag: `patch`, `minor` or `major`. By default `none`.
        DOC
        include_tags: Key.new(:text, <<~DOC),
          A regular expression, as a string. `track` takes only tags that match it as a whole.
        DOC
        exclude_tags: Key.new(:text, <<~DOC),
          A regular expression, as a string. `track` takes no tag that matches it as a whole.
        DOC
        action: Key.new(:text, <<~DOC)
          What the resident agent may do between Puppet runs: `report`, `pull` or `restart`. Overrides `between_runs`.
        DOC
      }.freeze
    end
  end
end
