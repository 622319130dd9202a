## Notes about which configuration is in force

config-differs = note: { $file } in the work tree is not the configuration in force, which comes from the base. To use it, pass --config { $file }
policy-replaces = note: the central policy overrules this repository in: { $sections }
