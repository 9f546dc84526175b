// For the page's scripts. They share one scope, so what one file declares is a global for the others.
const { readFileSync, readdirSync } = require("node:fs");
const { createRequire } = require("node:module");

const installed = createRequire(`${process.cwd()}/build/npm/lint/`);
const scripts = new Map(
	readdirSync("report", { recursive: true })
		.filter(path => path.endsWith(".js"))
		.map(path => [`report/${path}`, readFileSync(`report/${path}`, "utf8")]),
);

function declaredIn(text) {
	return [...text.matchAll(/^(?:const|let|function|class) (\[[^\]]*\]|\w+)/gm)].flatMap(
		([, names]) => names.match(/\w+/g),
	);
}

function sharedScope(path) {
	const others = [...scripts].filter(([other]) => other !== path).map(([, text]) => text);
	const exported = declaredIn(scripts.get(path)).filter(name =>
		others.some(text => new RegExp(`\\b${name}\\b`).test(text)),
	);
	const imported = others.flatMap(declaredIn).map(name => [name, "readonly"]);

	return {
		files: [path],
		languageOptions: {
			sourceType: "script",
			globals: { ...installed("globals").browser, ...Object.fromEntries(imported) },
		},
		rules: { "no-unused-vars": ["error", { varsIgnorePattern: `^(${exported.join("|")})$` }] },
	};
}

module.exports = [
	installed("@eslint/js").configs.recommended,
	{
		languageOptions: { ecmaVersion: 2023 },
		rules: {
			eqeqeq: "error",
			"max-lines": ["error", 400],
			"no-shadow": "error",
			"no-var": "error",
			"one-var": ["error", "never"],
			"prefer-const": "error",
		},
	},
	{ files: ["tests/*.cjs"], languageOptions: { globals: installed("globals").node } },
	...[...scripts.keys()].map(sharedScope),
];
