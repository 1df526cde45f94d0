<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>https://example.org/a</loc><lastmod>2024-03-31</lastmod><news><title>Ash</title></news></url></urlset>
