// CommonJS, because only `require` can load a library both on first use and synchronously, as a check needs.
exports.loadAjv = () => require('ajv').Ajv;
